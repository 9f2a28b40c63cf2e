#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>
#include <type_traits>

#include "app/record/fields.hpp"
#include "app/record/json.hpp"
#include "app/record/names.hpp"
#include "app/record/statistics.hpp"

namespace photofinish {
namespace {

using OrderedJson = nlohmann::ordered_json;

template <class T>
OrderedJson encode(T& value);

struct Writer {
  OrderedJson object = OrderedJson::object();

  template <class T>
  void operator()(const char* name, T& value) {
    object[name] = encode(value);
  }

  template <class T>
  void operator()(const char* name, std::optional<T>& value) {
    if (value) object[name] = encode(*value);
  }

  /// Fields whose names only the workload knows.
  void others(const std::map<std::string, ParamValue>& values) {
    for (const auto& [name, value] : values) {
      std::visit([this, &key = name](const auto& plain) { object[key] = plain; }, value);
      const auto* number = std::get_if<double>(&value);
      if (number != nullptr && std::abs(*number) <= 0x1p53 && *number == std::floor(*number))
        object[name] = static_cast<std::int64_t>(*number);
    }
  }
};

template <class T>
OrderedJson encode(T& value) {
  if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (requires(Writer writer) { fields(value, writer); }) {
    Writer writer;
    fields(value, writer);
    return std::move(writer.object);
  } else if constexpr (requires { value.emplace_back(); }) {
    OrderedJson array = OrderedJson::array();
    for (auto& element : value) array.push_back(encode(element));
    return array;
  } else {
    return value;
  }
}

std::string json_text(Record& record) {
  Writer writer;
  writer.object["format_version"] = format_version;
  fields(record, writer);
  return writer.object.dump(1, '\t', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace

std::string to_json(Record record, std::size_t limit_bytes) {
  if (std::string text = json_text(record); text.size() <= limit_bytes) return text;
  for (CaseResult& result : record.cases) {
    for (VariantResult& variant : result.variants) {
      if (!variant.timing) continue;
      for (Turn& turn : variant.timing->turns) turn.samples_ns.assign(1, median(turn.samples_ns));
    }
  }
  return json_text(record);
}

}  // namespace photofinish
