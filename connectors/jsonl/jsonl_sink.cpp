#include "connectors/jsonl/jsonl_sink.hpp"

#include "connectors/kafka/producer.hpp"
#include "connectors/store/json_fields.hpp"
#include "connectors/store/line_file.hpp"
#include "connectors/store/local_records.hpp"
#include "connectors/store/store.hpp"

#include <fmt/format.h>

namespace penstock {
namespace {

outgoing_message message_of(const table& target, const row_write& given) {
  const row key = key_image(target, *given.key);
  const char* action = given.image == nullptr ? "delete" : "write";
  if (given.image != nullptr && given.keeps_fields)
    action = "patch";

  std::string line = R"({"table":)";
  append_json_text(line, target.name.table);
  append_json_row(line += R"(,"key":)", target, key);
  outgoing_message made{.key = line + "}"};
  line += fmt::format(R"(,"action":"{}","seq":{},"partition":)", action, given.version);
  if (given.partition == nullptr)
    line += "null";
  else
    append_json_text(line, to_string(*given.partition));
  append_json_row(line += R"(,"row":)", target, given.image == nullptr ? key : *given.image);
  made.payload = std::move(line) + "}";
  return made;
}

class jsonl_sink final : public store {
public:
  explicit jsonl_sink(const endpoint& address)
      : folder_{address.file}, records_{open_local_records(folder_)} {
    if (!address.options.empty())
      topic_.emplace(address.options, address.location);
  }

  [[nodiscard]] bool is_feed() const override { return true; }
  [[nodiscard]] bool has_lanes() const override { return false; }
  record_store& records() override { return *records_; }

  std::vector<stored_row> read(const table& /*target*/, std::span<const row_key> keys) override {
    return std::vector<stored_row>(keys.size());
  }

  std::vector<write_answer> write(const table& target, std::span<const row_write> writes) override {
    std::vector<write_answer> answers(writes.size());
    std::vector<outgoing_message> messages;
    std::vector<std::size_t> places;
    for (std::size_t place = 0; place < writes.size(); ++place) {
      const row_write& given = writes[place];
      if (auto why = find_unspellable(target, given.image == nullptr ? key_image(target, *given.key)
                                                                     : *given.image)) {
        answers[place] = {write_answer::kind::rejected, std::move(*why)};
      } else {
        messages.push_back(message_of(target, given));
        places.push_back(place);
      }
    }

    if (topic_) {
      const std::vector<bool> too_large = topic_->send(messages);
      for (std::size_t index = 0; index < places.size(); ++index)
        if (too_large[index])
          answers[places[index]] = {write_answer::kind::rejected,
                                    "the message is too large for the topic"};
    } else if (!messages.empty()) {
      std::string lines;
      for (const outgoing_message& each : messages)
        lines.append(each.payload).append(1, '\n');
      append_lines(folder_ / (target.name.table + ".jsonl"), lines);
    }
    return answers;
  }

private:
  std::filesystem::path folder_;
  std::unique_ptr<record_store> records_;
  std::optional<producer> topic_;
};

} // namespace

std::unique_ptr<target> open_jsonl_target(const endpoint& address, const std::string& job_name) {
  return make_store_target(std::make_unique<jsonl_sink>(address), address, job_name);
}

} // namespace penstock
