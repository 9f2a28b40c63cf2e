// From the command line to a command and its options. This is the only use of CLI11.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/option_table.hpp"
#include "app/cli/program.hpp"
#include "app/machine/machine.hpp"
#include "app/report/views/machine_view.hpp"
#include "app/support/text.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

void declare(CLI::App& app, const Command& command, std::vector<std::string>& names, OptionTexts& given) {
  CLI::App* parser = app.add_subcommand(command.name, command.help);
  parser->footer("Example: photofinish " + command.example)->allow_extras();
  if (command.help.empty()) parser->group("");
  if (!command.positional.empty()) parser->add_option(command.positional, names)->type_name("");
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      parser->add_flag_callback(option.name, [&given, name = option.name] { given[name] = {}; }, option.help);
      continue;
    }
    CLI::Option* declared = parser->add_option(
        option.name,
        [&given, name = option.name](const CLI::results_t& values) {
          if (name != "--nvcc-flag" &&
              std::ranges::any_of(values, [](const std::string& value) { return value.starts_with("--"); }))
            throw UsageError(fmt::format("{} is followed by another option; give it a value", name));
          given[name] = values;
          return true;
        },
        option.help);
    declared->type_name(option.value);
    if (option.value.ends_with("...")) declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

void refuse_extras(const Command& command, const std::vector<std::string>& extras) {
  for (const std::string& extra : extras) {
    if (extra == "--") continue;
    if (!extra.starts_with('-'))
      throw UsageError(fmt::format("{} takes no argument such as '{}'; leave it out", command.name, extra));
    std::vector<std::string> known{"--help"};
    for (const Option& option : command.options) known.push_back(option.name);
    require_known("option", extra.substr(0, extra.find('=')), known);
    throw UsageError(fmt::format("'{}' is out of place; see photofinish {} --help", extra, command.name));
  }
}

/// The arguments in CLI11's order, last first, with `run` put in if no command is named.
std::vector<std::string> arguments_of(std::vector<std::string> arguments, const std::vector<Command>& table) {
  const std::string first = arguments.empty() ? "--" : arguments.front();
  if (!first.starts_with('-')) {
    std::vector<std::string> known;
    for (const Command& command : table) {
      if (!command.help.empty() || command.name == first) known.push_back(command.name);
    }
    require_known("command", first, known);
  } else if (first != "--help" && first != "-h" && first != "--version") {
    arguments.insert(arguments.begin(), "run");
  }
  std::ranges::reverse(arguments);
  return arguments;
}

}  // namespace

int dispatch(const std::vector<std::string>& arguments, const Catalogue& catalogue) {
  AllOptions options;
  options.arguments = arguments;
  options.catalogue = &catalogue;
  const std::vector<Command> table = command_table(options);
  OptionTexts given;
  CLI::App app("Races CPU and GPU code, checks every answer, and times each correctly.", "photofinish");
  app.footer("Example: photofinish run matmul --size 2048")->require_subcommand(0, 1);
  app.set_version_flag("--version", [] { return version_text(describe_host(1)); });
  for (const Command& command : table) declare(app, command, options.names, given);
  // What follows "check --" or "explain --" is the user's, whatever it looks like.
  const bool runs_a_command =
      !arguments.empty() && (arguments.front() == "check" || arguments.front() == "explain");
  const auto own_end = runs_a_command ? std::ranges::find(arguments, "--") : arguments.end();
  try {
    app.parse(arguments_of({arguments.begin(), own_end}, table));
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see --help", error.what()));
  }
  const CLI::App* chosen = app.get_subcommands().at(0);
  const Command& command = *std::ranges::find(table, chosen->get_name(), &Command::name);
  if (runs_a_command && !options.names.empty() &&
      (own_end != arguments.end() || !chosen->remaining().empty()))
    throw UsageError(fmt::format("put -- before the command, as in: photofinish {} -- ./my_program -n 2048",
                                 command.name));
  refuse_extras(command, chosen->remaining());
  if (own_end != arguments.end()) options.names.assign(own_end + 1, arguments.end());

  // Values are read only now, so that --help and a mistyped option take precedence over a bad value.
  if (command.check_combination) command.check_combination(given);
  for (const Option& option : command.options) {
    if (given.contains(option.name)) option.read(option.name, given.at(option.name));
  }
  return command.run();
}

}  // namespace photofinish
