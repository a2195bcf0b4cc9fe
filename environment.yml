# The libraries that scripts/setup installs into .deps/ when the machine lacks them.
name: intrincheck
channels: [conda-forge]
dependencies:
  - catch2 >=3.16,<4
  - cli11 >=2.7
  - fmt >=12.2
  - libboost-headers >=1.91
  - mpfr >=4.2
  - ninja
  - nlohmann_json >=3.12
  - reproc-cpp >=14.2.8
  - tbb-devel >=2023.1
  - tomlplusplus >=3.3
  - xxhash >=0.8.3
