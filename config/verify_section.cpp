#include "config/sections.hpp"

#include "config/url.hpp"
#include "core/text.hpp"

namespace penstock {
namespace {

constexpr std::int64_t max_workers = 64;
constexpr std::int64_t max_rows = 1'000'000;

std::size_t read_size(const setting& given, std::int64_t most) {
  return static_cast<std::size_t>(given.integer(1, most));
}

void read_effort(const section& keys, verify_config& result) {
  keys.read("workers",
            [&](const setting& given) { result.workers = read_size(given, max_workers); });
  keys.read("chunk_rows",
            [&](const setting& given) { result.chunk_rows = read_size(given, max_rows); });
  keys.read("rows_per_second", [&](const setting& given) {
    result.rows_per_second = given.integer(1, 1000 * max_rows);
  });
  keys.read("max_threads_running",
            [&](const setting& given) { result.max_threads_running = given.integer(1, max_rows); });
  keys.read("replicas", [&](const setting& list) {
    result.replicas.clear();
    list.read_items([&](const setting& item) {
      result.replicas.push_back(parse_url(item.url(), item.file().folder()));
      result.replicas.back().location = item.location();
    });
  });
  keys.read("max_replica_lag", [&](const setting& given) {
    if (!keys.has("replicas") && result.replicas.empty())
      given.refuse("has no use without `replicas`", "list the URLs of the replicas to watch");
    result.max_replica_lag = given.duration();
  });
}

void read_schedule(const section& keys, bool has_sources, verify_config& result) {
  keys.read("every", [&](const setting& given) {
    if (!has_sources)
      given.refuse("has nothing to compare with", "add the source database under [sources.NAME]");
    result.every = given.duration();
    if (result.every->count() == 0)
      given.refuse("is zero", R"(give a time like "5m", or remove it to stop checking)");
  });
  const auto read = [&](std::string_view key, const setting::reader& use) {
    keys.read(key, [&](const setting& given) {
      if (!keys.has("every"))
        given.refuse("has no use without `every`", R"(add every = "5m", so that `run` checks)");
      use(given);
    });
  };
  read("delay", [&](const setting& given) { result.delay = given.duration(); });
  read("rounds",
       [&](const setting& given) { result.rounds = static_cast<int>(given.integer(1, 1000)); });
  read("webhook", [&](const setting& given) {
    result.webhook = given.text();
    const std::string folded = ascii_lower(result.webhook);
    if (!folded.starts_with("http://") && !folded.starts_with("https://"))
      given.refuse("is not a web address", "start it with https:// or http://");
  });
}

} // namespace

verify_config read_verify(const setting& whole, bool has_sources) {
  const section keys{whole, section_kind::verify};
  verify_config result;
  keys.read("max_differences",
            [&](const setting& given) { result.max_differences = given.integer(1, max_rows); });
  keys.read("settle", [&](const setting& given) { result.settle = given.duration(); });
  read_effort(keys, result);
  read_schedule(keys, has_sources, result);
  return result;
}

void read_copy(const setting& whole, verify_config& result) {
  read_effort({whole, section_kind::copy}, result);
}

} // namespace penstock
