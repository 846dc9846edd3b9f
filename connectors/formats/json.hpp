#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

/// JSON as a tree that can be read in any order and that keeps numbers as they were written.
/// simdjson's own tree would round a 65-digit decimal, and its cursor only moves forward.
namespace penstock {

/// Room for an envelope around the deepest document that MySQL stores, which has 100 levels.
constexpr std::size_t max_json_depth = 128;
constexpr std::size_t max_json_values = 4'000'000;
/// Memory that a larger message needed is given back when the next one comes.
constexpr std::size_t max_retained_bytes = std::size_t{1} << 20U;

/// Empties a buffer that serves one message after another.
template <class Buffer>
void recycle(Buffer& items) {
  items.clear();
  if (items.capacity() * sizeof(typename Buffer::value_type) > max_retained_bytes)
    items.shrink_to_fit();
}

enum class json_kind : std::uint8_t { absent, null, text, number, boolean, object, array };

/// Nodes lie in the order of the text, so each is followed by its descendants.
struct json_node {
  std::string_view name;
  std::string_view text;
  std::uint32_t descendants = 0;
  json_kind kind = json_kind::absent;
};

/// A view of one value, and a range of its members or elements. Valid as long as its node is.
class json_value {
public:
  class iterator {
  public:
    explicit iterator(const json_node* node) : node_{node} {}

    json_value operator*() const { return json_value{node_}; }
    void operator++() { node_ += 1 + node_->descendants; }
    bool operator==(const iterator&) const = default;

  private:
    const json_node* node_;
  };

  /// Absent.
  json_value() = default;
  explicit json_value(const json_node* node) : node_{node} {}

  [[nodiscard]] json_kind kind() const { return node_->kind; }
  [[nodiscard]] bool is(json_kind wanted) const { return kind() == wanted; }
  [[nodiscard]] bool exists() const { return !is(json_kind::absent); }
  [[nodiscard]] bool is_null_or_absent() const { return !exists() || is(json_kind::null); }

  [[nodiscard]] bool has_text() const { return is(json_kind::text) && !text().empty(); }

  /// Its key, if it is a member of an object.
  [[nodiscard]] std::string_view name() const { return node_->name; }
  /// Text without its escapes; anything else as it was written.
  [[nodiscard]] std::string_view text() const { return node_->text; }

  [[nodiscard]] iterator begin() const { return iterator{node_ + 1}; }
  [[nodiscard]] iterator end() const { return iterator{node_ + 1 + node_->descendants}; }
  [[nodiscard]] std::size_t size() const;

  /// The named members, found in one pass. One that occurs twice makes a bad message.
  template <class... Names>
  [[nodiscard]] std::array<json_value, sizeof...(Names)> pick(const Names&... names) const {
    std::array<json_value, sizeof...(Names)> found;
    find_members(std::array{std::string_view{names}...}, found);
    return found;
  }

private:
  static constexpr json_node absent_node{};

  void find_members(std::span<const std::string_view> names, std::span<json_value> found) const;

  const json_node* node_ = &absent_node;
};

/// Parses one JSON object after another, in the same memory.
class json_parser {
public:
  json_parser();
  ~json_parser();

  /// Throws through `bad_message` unless `text` is one valid object. The result is valid until the
  /// next call. If the member named `deferred` is an object, it comes back as its text alone, and
  /// is not checked until the caller parses that. That name must outlive the parser.
  [[nodiscard]] json_value parse(std::string_view text, std::string_view deferred = {});

  /// Of the last text, at every depth.
  [[nodiscard]] std::size_t value_count() const;

private:
  class tree;
  std::unique_ptr<tree> tree_;
};

[[nodiscard]] std::string_view without_json_space(std::string_view text);

} // namespace penstock
