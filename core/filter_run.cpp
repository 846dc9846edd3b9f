#include "core/filter_run.hpp"

#include "core/canonical.hpp"
#include "core/diagnostic.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock {

filter_run::filter_run(const rule& by) : by_{&by} {
  for (const filter& step : by.filters)
    actions_.push_back(step.start());
}

const draft_row* filter_run::apply(const event& given, decoder& format, const table& destination,
                                   const filter_watcher& watch) {
  row_.cells.clear();
  decode(given.after, format, destination);
  row_.is_complete = given.action == event::kind::put &&
                     std::ranges::all_of(row_.cells, &draft_row::cell::is_known);
  return run(watch) ? &row_ : nullptr;
}

bool filter_run::may_have_passed(const event& given, decoder& format, const table& destination) {
  if (std::ranges::none_of(by_->filters, &filter::may_refuse))
    return true;
  try {
    row_.cells.clear();
    row_.is_complete = false;
    decode(given.before, format, destination);
    if (format.names_all_changes())
      for (const field& sent : given.after)
        if (std::ranges::count(given.before, sent.name, &field::name) == 0)
          decode({&sent, 1}, format, destination);
    return run({});
  } catch (const std::runtime_error&) {
    return true;
  }
}

void filter_run::decode(std::span<const field> image, decoder& format, const table& destination) {
  for (const field& sent : image) {
    auto known = types_.find(sent.name);
    column guess;
    if (known == types_.end()) {
      const auto name = follow(by_->filters, sent.name).is_replaced ? std::nullopt
                                                                    : by_->target_column(sent.name);
      const auto index = name ? destination.find_column(*name) : std::nullopt;
      guess = index ? destination.columns[*index] : format.describe(sent);
      if (index || sent.form != field::shape::null) // NULL may not show its type.
        known = types_.emplace(sent.name, guess).first;
    }
    const column& type = known == types_.end() ? guess : known->second;
    const value cell = canonical(type, format.read(sent, type, scratch_), scratch_);
    row_.cells.push_back(
        {std::string{sent.name},
         cell.is_present() ? std::optional<std::string>{cell.bytes()} : std::nullopt,
         cell.is_known()});
  }
}

bool filter_run::run(const filter_watcher& watch) {
  for (std::size_t index = 0; index < actions_.size(); ++index) {
    const filter& step = by_->filters[index];
    const auto blame = [&](std::string_view what) {
      return fmt::format("`{}` at {} {}", step.kind, step.location, what);
    };
    bool passes = false;
    try {
      passes = actions_[index](row_);
    } catch (const filter_fault& fault) {
      throw filter_fault{blame(fault.what())};
    } catch (const failure& bad) {
      bad_message(blame(bad.problem().what), bad.problem().fix);
    }
    if (watch)
      watch(*by_, step, passes ? &row_ : nullptr);
    if (!passes)
      return false;
  }
  return true;
}

} // namespace penstock
