# The libraries that scripts/setup installs into .deps/ when the machine lacks them.
name: intrincheck
channels: [conda-forge]
dependencies:
  - catch2 >=3.7.1,<4
  - cli11 >=2.1
  - cmake >=3.25
  - fmt >=9
  - libboost-headers >=1.79
  - mpfr >=4
  - ninja
  - nlohmann_json >=3.11
  - reproc-cpp >=14.2.4
  - tbb-devel >=2021.5
  - tomlplusplus >=3.3
  - xxhash >=0.8
