// Each adds one command, and is in a file of that name.
#pragma once

#include "harness/cli/command_line.hpp"

namespace intrincheck::cli {

void add_run(CommandLine& line);
void add_compile(CommandLine& line);
void add_hunt(CommandLine& line);
void add_repro(CommandLine& line);
void add_diff(CommandLine& line);
void add_merge(CommandLine& line);
void add_defects(CommandLine& line);
void add_list(CommandLine& line);
void add_eval(CommandLine& line);
void add_verify(CommandLine& line);
void add_devices(CommandLine& line);
void add_record(CommandLine& line);
void add_gate(CommandLine& line);
void add_mutate(CommandLine& line);
void add_ledger(CommandLine& line);

}  // namespace intrincheck::cli
