#include "state/verify_journal.hpp"

#include "state/key_value_store.hpp"

// The store has two kinds of record:
//   ("progress")                        text
//   ("finding", database, table, key)   (verdict, key's columns, columns that differ)
namespace penstock {
namespace {

std::string pack(const std::vector<std::string>& names) {
  std::string packed;
  for (const std::string& name : names)
    packed += tuple_of(name);
  return packed;
}

std::vector<std::string> unpack(value packed) {
  std::vector<std::string> names;
  for (const value name : row_key::parts_of(packed.bytes()))
    names.emplace_back(name.bytes());
  return names;
}

std::string key_of(const finding& entry) {
  return tuple_of("finding", entry.table.database, entry.table.table, entry.key.bytes());
}

} // namespace

verify_journal::verify_journal(const std::filesystem::path& state_dir, const std::string& target,
                               const char* command) {
  create_private_folder(state_dir);
  create_private_folder(state_dir / command);
  store_ = std::make_unique<key_value_store>(state_dir / command / to_hex(target));
}

bool verify_journal::is_spare() const {
  return store_->folder().path().filename() != "run-0";
}

verify_journal::~verify_journal() = default;

std::optional<std::string> verify_journal::progress() const {
  std::optional<std::string> text;
  store_->scan(tuple_of("progress"),
               [&](std::string_view, std::string_view stored) { text = stored; });
  return text;
}

void verify_journal::save_progress(const std::optional<std::string>& text) {
  const std::string key = tuple_of("progress");
  rocksdb::WriteBatch updates;
  store_->check(text ? updates.Put(key, *text) : updates.Delete(key));
  store_->write(updates);
}

std::vector<finding> verify_journal::list() const {
  std::vector<finding> all;
  store_->scan(tuple_of("finding"), [&](std::string_view key, std::string_view stored) {
    const std::vector<value> name = row_key::parts_of(key);
    const std::vector<value> facts = row_key::parts_of(stored);
    all.push_back({.table = {std::string{name.at(0).bytes()}, std::string{name.at(1).bytes()}},
                   .key_columns = unpack(facts.at(1)),
                   .key = row_key{row_key::parts_of(name.at(2).bytes())},
                   .kind = parse_verdict(facts.at(0).bytes()).value_or(verdict::pending),
                   .columns = unpack(facts.at(2))});
  });
  return all;
}

void verify_journal::write(std::span<const finding> findings) {
  rocksdb::WriteBatch updates;
  for (const finding& entry : findings)
    store_->check(
        updates.Put(key_of(entry),
                    tuple_of(to_string(entry.kind), pack(entry.key_columns), pack(entry.columns))));
  store_->write(updates);
}

void verify_journal::erase(std::span<const finding> findings) {
  rocksdb::WriteBatch updates;
  for (const finding& entry : findings)
    store_->check(updates.Delete(key_of(entry)));
  store_->write(updates);
}

} // namespace penstock
