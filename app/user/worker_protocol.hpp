// What worker.cpp and supervisor.cpp must agree on.
#pragma once

#include <nlohmann/json.hpp>

#include "app/user/worker.hpp"

namespace photofinish::user {

inline constexpr const char* folder_variable = "PHOTOFINISH_WORKER";
inline constexpr const char* order_file = "order";
inline constexpr const char* events_file = "events";

/// An event is an array: its kind, then the arguments of the RunListener's function of that name.
enum class Event : std::uint8_t {
  progress,
  expect,
  blame,
  set_deadline,
  card_lost,
  notice,
  errand,
  opened,
  finished,
  refused,
  failed,
  done
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, first_case, failures, uncapturable, copies, older)

/// One line. Invalid UTF-8 is replaced alike in both directions.
inline std::string line_of(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace photofinish::user
