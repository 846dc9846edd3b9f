#pragma once

#include "config/job.hpp"
#include "config/setting.hpp"

#include <vector>

/// The readers of a job file's sections, to be called within `setting::read`. A result is
/// incomplete if the document has problems.
namespace penstock {

[[nodiscard]] stream_config read_stream(const setting& whole, const std::string& name,
                                        const job& plan);

/// `[stream]` or `[streams]`, into a job that has its name and its sources.
void read_streams(const section& top, job& plan);

/// `[sync]` and `[cutover]`, into a job that has its streams and its targets too.
void read_sync(const section& top, job& plan);

[[nodiscard]] lookup_tables read_lookups(const setting& group);

/// What a job's rules are read against.
struct rule_terms {
  const job* plan = nullptr;
  ddl_policy ddl = ddl_policy::stop;
  lookup_tables lookups;
  script_compiler compile;
};

/// A rule's `to`, `targets`, `shard` and `shards`.
void read_destinations(const section& keys, const rule_terms& terms, rule& result);
/// A rule's `sources`, `where`, `origin` and `global`. Requires its `from`.
void read_provenance(const section& keys, const rule_terms& terms, rule& result);
/// A rule's `filters`.
void read_filters(const section& keys, const rule_terms& terms, rule& result);

/// A rule's `row_key`, `families`, `parent`, `field` and `shape`. Requires its `to` and its `from`.
void read_layout(const section& keys, const rule_terms& terms, rule& result);
/// Ties each rule that has a `parent` to the rules of its documents. `places` go by rule.
void join_documents(std::span<rule> rules, std::span<const setting> places);

/// A list in which no name is twice.
[[nodiscard]] std::vector<std::string> read_columns(const setting& list);
/// Names with dots, as librdkafka has them.
[[nodiscard]] std::map<std::string, std::string> read_properties(const setting& table);
/// Whether two lists of targets or sources have one in common. Each is empty for all.
[[nodiscard]] bool overlap(const std::set<std::string>& one, const std::set<std::string>& other);

/// A rule's `bucket`, `owner` and `unit`.
void read_bucketing(const section& keys, const rule_terms& terms, rule& result);

[[nodiscard]] expression read_expression(const setting& given, std::string_view text,
                                         const lookup_tables& lookups);
/// Refuses the setting unless the job's streams tell their sources apart.
void require_known_sources(const setting& given, const job& plan);
/// Nothing unless the text is two names with one dot between them.
[[nodiscard]] std::optional<table_name> split_at_dot(const std::string& text);
/// `[sources]` or `[targets]`, in the order of the file.
[[nodiscard]] std::vector<endpoint> read_endpoints(const setting& group, section_kind kind);
/// `[[tables]]`, and a rule for each output of `[[pipelines]]`.
[[nodiscard]] std::vector<rule> read_rules(const section& top, const rule_terms& terms);
[[nodiscard]] verify_config read_verify(const setting& whole, bool has_sources);
void read_copy(const setting& whole, verify_config& result);
[[nodiscard]] replay_config read_replay(const setting& whole, const job& plan);
/// A program and its arguments.
[[nodiscard]] std::vector<std::string> read_program(const setting& list);

[[nodiscard]] ddl_policy read_ddl_policy(const setting& given);

} // namespace penstock
