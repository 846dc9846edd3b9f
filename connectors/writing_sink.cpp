#include "connectors/sink.hpp"
#include "core/routing_gap.hpp"

#include <fmt/core.h>

namespace penstock {
namespace {

class writing_sink final : public sink {
public:
  writing_sink(std::unique_ptr<target> destination, const catalog& tables,
               origin_opener open_origin)
      : target_{std::move(destination)}, tables_{&tables}, open_origin_{std::move(open_origin)} {}

  std::vector<outcomes> apply(std::span<const batch> batches) override {
    return target_->rows().apply(batches);
  }

  retry_report retry(const retry_scope& scope) override {
    const auto source = scope.repairs.empty() ? nullptr : open_origin_();
    return target_->rows().retry(*tables_, scope, source.get());
  }

  std::vector<claimed_progress> claim(std::span<const claim_ptr> claims) override {
    return take_claims(target_->store(), claims);
  }

  save_report save(std::span<const claimed_progress> progress) override {
    return save_progress(target_->store(), progress);
  }

  void announce(const node_report& report) override { target_->records().announce(report); }

  void keep_alive() override { target_->keep_alive(); }

  void check_tables() override {
    const auto recorded = target_->records().read_history().value_or(job_history{}).rules;
    if (const auto gap = find_routing_gap(tables_->rules(), recorded, tables_->names()))
      throw failure{tables_->attributed(
          {.what = fmt::format("the job has been given other rules than this node's: {}", *gap),
           .effect = "this node stops, since it would pass over what they apply",
           .fix = "start it again with the new job file"})};
    if (target_->describe(tables_->rules()) != tables_->definitions())
      throw failure{{.what = "the target's tables have changed",
                     .effect = "the changes in flight are read again by the next run",
                     .fix = "run again"}};
  }

private:
  std::unique_ptr<target> target_;
  const catalog* tables_;
  origin_opener open_origin_;
};

} // namespace

std::unique_ptr<sink> make_writing_sink(std::unique_ptr<target> destination, const catalog& tables,
                                        origin_opener open_origin) {
  return std::make_unique<writing_sink>(std::move(destination), tables, std::move(open_origin));
}

} // namespace penstock
