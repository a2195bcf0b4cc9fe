#pragma once

#include "harness/cli/arguments.hpp"

namespace intrincheck::cli {

Exit run_command(const Arguments& arguments);
Exit compile_command(const Arguments& arguments);
Exit hunt_command(const Arguments& arguments);
Exit repro_command(const Arguments& arguments);
Exit diff_command(const Arguments& arguments);
Exit merge_command(const Arguments& arguments);
Exit record_command(const Arguments& arguments);
Exit gate_command(const Arguments& arguments);
Exit mutate_command(const Arguments& arguments);
Exit ledger_command(const Arguments& arguments);
Exit devices_command(const Arguments& arguments);
Exit list_command(const Arguments& arguments);
Exit eval_command(const Arguments& arguments);
Exit verify_command(const Arguments& arguments);

}  // namespace intrincheck::cli
