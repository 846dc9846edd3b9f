#include "connectors/oracle/oracle_sequences.hpp"

#include "connectors/oracle/oracle_dialect.hpp"
#include "core/text.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace penstock {

oracle_sequence::oracle_sequence(connection& session, table_name of)
    : session_{&session}, table_{std::move(of)} {
  const dialect& speech = oracle_dialect();
  for (const row& facts : session.run(
           {fmt::format("SELECT column_name, identity_column, default_on_null, data_default FROM "
                        "all_tab_columns WHERE owner = {} AND table_name = {} ORDER BY column_id",
                        oracle_literal(table_.database), oracle_literal(table_.table))})) {
    // The server stores either as "OWNER"."SEQUENCE", and then NEXTVAL.
    const std::string shown{facts[3].bytes()};
    const std::vector<std::string> pieces = absl::StrSplit(shown, '"');
    if (pieces.size() < 5 || ascii_lower(shown).find("nextval") == std::string::npos)
      continue;
    const auto state = session.run(
        {fmt::format("SELECT TO_CHAR(last_number), TO_CHAR(increment_by) FROM all_sequences WHERE "
                     "sequence_owner = {} AND sequence_name = {} AND increment_by > 0",
                     oracle_literal(pieces[1]), oracle_literal(pieces[3]))});
    if (state.empty())
      throw failure{{.what = fmt::format("the sequence of {} cannot be read, or counts down",
                                         to_string(table_)),
                     .effect = "its next id is not known",
                     .fix = "grant the user SELECT on it"}};
    column_ = speech.quote(facts[0].bytes());
    sequence_ = speech.name_of({pieces[1], pieces[3]});
    if (facts[1].bytes() == "YES")
      identity_ = facts[2].bytes() == "YES" ? "BY DEFAULT ON NULL" : "BY DEFAULT";
    next_ = parse_number<std::uint64_t>(state[0][0].bytes()).value_or(1);
    step_ = parse_number<std::int64_t>(state[0][1].bytes()).value_or(1);
    return;
  }
}

// What is cached may lie below any row, so the sequence always has to start anew.
std::uint64_t oracle_sequence::lowest_free_id() const {
  if (column_.empty())
    return 1;
  const auto found = session_->run({fmt::format("SELECT TO_CHAR(MAX({}) + 1) FROM {}", column_,
                                                oracle_dialect().name_of(table_))});
  return std::max(parse_number<std::uint64_t>(found.at(0)[0].bytes()).value_or(1), next_ + 1);
}

void oracle_sequence::raise(std::uint64_t next) const {
  if (column_.empty() || next <= next_)
    return;
  const auto step = static_cast<std::uint64_t>(step_);
  const std::uint64_t start = next_ + ((next - next_ + step - 1) / step * step);
  if (identity_.empty())
    session_->run({fmt::format("ALTER SEQUENCE {} RESTART START WITH {}", sequence_, start)});
  else
    session_->run({fmt::format(
        "ALTER TABLE {} MODIFY ({} GENERATED {} AS IDENTITY (START WITH {} INCREMENT BY {}))",
        oracle_dialect().name_of(table_), column_, identity_, start, step_)});
}

} // namespace penstock
