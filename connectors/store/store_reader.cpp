#include "connectors/store/store_reader.hpp"

#include "connectors/held_json.hpp"
#include "connectors/records/held_record.hpp"

namespace penstock {
namespace {

class no_keys final : public key_cursor {
public:
  std::vector<row_key> next(std::size_t /*count*/) override { return {}; }
};

class json_lines final : public row_script {
public:
  [[nodiscard]] std::string opening() const override { return {}; }
  [[nodiscard]] std::string closing() const override { return {}; }
  [[nodiscard]] std::string removal(const table& of, const row_key& key) const override {
    return line("delete", of, key_image(of, key));
  }
  [[nodiscard]] std::string insertion(const table& of, const row& image) const override {
    return line("write", of, image);
  }
  [[nodiscard]] std::string update(const table& of, const row& image,
                                   std::span<const std::size_t> /*columns*/) const override {
    return insertion(of, image);
  }

private:
  static std::string line(const char* action, const table& of, const row& image) {
    return nlohmann::ordered_json{{"action", action},
                                  {"table", to_string(of.name)},
                                  {"row", encode_values(name_values(of, image))}}
               .dump() +
           "\n";
  }
};

} // namespace

std::unique_ptr<key_cursor> store_reader::list_keys(const table& of) {
  std::unique_ptr<key_cursor> cursor = store_->list_keys(of);
  return cursor ? std::move(cursor) : std::make_unique<no_keys>();
}

void store_reader::refuse() {
  throw failure{{.what = "this takes a SQL database, and a URL names another kind of store",
                 .effect = "the command stops",
                 .fix = "correct the URL, or leave that target out with --target"}};
}

const row_script& json_script() {
  static const json_lines script;
  return script;
}

} // namespace penstock
