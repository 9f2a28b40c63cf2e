// The commands. Each returns the exit status.
#pragma once

#include "app/cli/options.hpp"

namespace photofinish {

inline constexpr int exit_done = 0;
inline constexpr int exit_failed = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_unknown = 3;  // Nothing was found wrong, and nothing can be vouched for.

int run_command(const RunOptions& options);
int errand_child_command(const std::vector<std::string>& names);
int template_command(const std::vector<std::string>& names);
int pitfalls_command(const std::vector<std::string>& names, const MachineOptions& hardware,
                     const OutputOptions& paths);
int list_pitfalls_command(const std::vector<std::string>& names);
int pitfall_child_command(const std::vector<std::string>& names, const MachineOptions& hardware);
int check_command(const std::vector<std::string>& command, const OutputOptions& paths);
int explain_command(const std::vector<std::string>& command, const OutputOptions& paths);
int report_command(const std::vector<std::string>& files, const OutputOptions& paths);
int compare_command(const std::vector<std::string>& files, const CompareOptions& options,
                    const OutputOptions& paths);
int list_command(const std::vector<std::string>& files, const user::BuildOptions& build,
                 const Catalogue& catalogue);
int devices_command(const MachineOptions& hardware);

}  // namespace photofinish
