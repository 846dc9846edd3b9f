#include "app/console/metrics.hpp"

#include <nlohmann/json.hpp>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

namespace penstock {
namespace {

class sheet {
public:
  /// A figure that is not known has no series.
  void gauge(const std::string& name, const char* help, const json& figure,
             const prometheus::Labels& labels = {}) {
    if (!figure.is_null())
      prometheus::BuildGauge()
          .Name("penstock_" + name)
          .Help(help)
          .Register(registry_)
          .Add(labels)
          .Set(as_number(figure));
  }

  void counter(const std::string& name, const char* help, const json& figure,
               const prometheus::Labels& labels = {}) {
    prometheus::BuildCounter()
        .Name("penstock_" + name)
        .Help(help)
        .Register(registry_)
        .Add(labels)
        .Increment(as_number(figure));
  }

  [[nodiscard]] std::vector<prometheus::MetricFamily> collect() const {
    return registry_.Collect();
  }

private:
  static double as_number(const json& figure) {
    return figure.is_boolean() ? static_cast<double>(figure.get<bool>()) : figure.get<double>();
  }

  prometheus::Registry registry_;
};

void add_job(sheet& out, const json& status) {
  out.gauge("last_look_timestamp_seconds", "When the job's figures were read.",
            status.at("seen_at").get<double>() / 1000);
  out.gauge("partitions", "Partitions of the job.", status.at("partition_count"));
  out.gauge("stopped_partitions", "Partitions that cannot get past a message.",
            status.at("stopped_partitions"));
  out.gauge("unchecked_rows", "Rows that never rested long enough to be compared.",
            status.at("unchecked"));
  for (const char* state : {"idle", "running", "blocked"})
    out.gauge("nodes", "Nodes of the job.",
              std::ranges::count_if(status.at("nodes"),
                                    [&](const json& each) { return each.at("state") == state; }),
              {{"state", state}});
  for (const json& each : status.at("targets")) {
    const prometheus::Labels target{{"target", each.at("name")}};
    out.gauge("target_up", "Whether the target answered the last look.",
              !each.at("rows_held").is_null(), target);
    out.gauge("lag_offsets", "Messages past the job's checkpoints.", each.at("lag"), target);
    out.gauge("lag_seconds", "How long the oldest of those has waited, at least.",
              each.value("lag_seconds", json()), target);
    out.gauge("held_rows", "Rows of the job that are held.", each.at("rows_held"), target);
    out.gauge("differences", "Rows that were found to differ from the source.",
              each.at("differences"), target);
  }
}

void add_node(sheet& out, const json& node) {
  out.counter("events_read_total", "Events that this node has read.", node.at("read"));
  for (const char* outcome : {"written", "merged", "filtered", "held"})
    out.counter("events_total", "Events that this node has settled.", node.at(outcome),
                {{"outcome", outcome}});
  out.counter("shadow_keys_total", "Changed keys that this node has recorded for verification.",
              node.at("shadow_keys"));
  const std::int64_t budget = node.at("budget_bytes");
  out.gauge("budget_bytes", "What this node may have read and not settled.", budget);
  out.gauge("credit_bytes", "What is left of the budget.",
            std::max<std::int64_t>(budget - node.at("in_flight_bytes").get<std::int64_t>(), 0));
  out.gauge("paused", "Whether this node is paused.", node.at("paused"));
  out.gauge("blocked", "Whether this node waits for a target or the stream.",
            node.at("target_trouble") != json("") || node.at("stream_trouble") != json(""));
  out.gauge("throttle_messages_per_second", "The most that this node takes in.",
            node.at("messages_per_second"));
}

} // namespace

std::string render_metrics(const json& live, const node_panel* node) {
  sheet out;
  const json& status = live.at("status");
  out.gauge("build_info", "The release.", 1, {{"version", PENSTOCK_VERSION}});
  out.gauge("job_known", "Whether any target answered the last look.", !status.is_null());
  if (!status.is_null())
    add_job(out, status);
  if (node != nullptr)
    add_node(out, live.at("node"));

  std::vector<prometheus::MetricFamily> all = out.collect();
  if (node != nullptr)
    std::ranges::move(node->registry().Collect(), std::back_inserter(all));
  return prometheus::TextSerializer{}.Serialize(all);
}

} // namespace penstock
