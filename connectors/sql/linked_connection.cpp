#include "connectors/sql/linked_connection.hpp"

#include <fmt/core.h>

#include <utility>

namespace penstock {
namespace {

/// Later lines show the statement, and with it rows.
std::string first_line(std::string_view message) {
  return std::string{message.substr(0, message.find('\n'))};
}

/// Fit for a log.
std::string without_values(const std::string& message) {
  const auto quote = message.find_first_of("\"(");
  return quote == std::string::npos ? message : message.substr(0, quote) + "...";
}

} // namespace

sql_link& linked_connection::opened() {
  if (phase_ == phase::spoiled) // To go on would be to write without its locks.
    throw outage{link_ ? outage::kind::busy : outage::kind::disconnected,
                 "the transaction has failed"};
  if (std::exchange(is_loss_unreported_, false)) // The next server to answer may be behind.
    throw outage{outage::kind::disconnected, "the connection was lost"};
  if (!link_)
    link_ = connect();
  return *link_;
}

std::vector<row> linked_connection::run(const statement& sql) {
  try {
    if (needs_savepoints_ && sql.may_be_refused && phase_ == phase::open)
      return send_after_savepoint(sql);
    return opened().send(sql);
  } catch (const link_error& error) {
    raise(error, !needs_savepoints_ || phase_ == phase::none);
  }
}

std::vector<row> linked_connection::send_after_savepoint(const statement& sql) {
  opened().send({"SAVEPOINT attempt"});
  std::vector<row> rows;
  try {
    rows = link_->send(sql);
  } catch (const link_error& error) {
    const error_meaning meaning = classify(error);
    if (meaning != error_meaning::conflict && meaning != error_meaning::rejected)
      throw;
    link_->send({"ROLLBACK TO SAVEPOINT attempt"});
    link_->send({"RELEASE SAVEPOINT attempt"});
    raise(error, true);
  }
  link_->send({"RELEASE SAVEPOINT attempt"});
  return rows;
}

void linked_connection::begin(std::span<const table* const> turns) {
  try {
    try {
      opened().begin();
    } catch (const link_error& error) {
      raise(error, false);
    }
    phase_ = phase::open;
    enter(turns);
  } catch (...) {
    rollback();
    throw;
  }
}

void linked_connection::commit() {
  try {
    opened().commit();
    phase_ = phase::none;
  } catch (const link_error& error) {
    raise(error, false);
  }
}

void linked_connection::rollback() noexcept {
  phase_ = phase::none;
  try {
    if (link_)
      link_->rollback();
  } catch (const std::exception&) {
    link_.reset(); // Closing rolls back too.
    is_loss_unreported_ = true;
  }
}

void linked_connection::raise(const link_error& error, bool goes_on) {
  const error_meaning meaning = classify(error);
  const bool is_about_values =
      meaning == error_meaning::conflict || meaning == error_meaning::rejected;
  if (phase_ == phase::open && !(goes_on && is_about_values))
    phase_ = phase::spoiled;

  const std::string words = first_line(error.what());
  if (meaning == error_meaning::lost) {
    link_.reset();
    throw outage{outage::kind::disconnected, words};
  }
  if (meaning == error_meaning::busy)
    throw outage{outage::kind::busy, words};

  const bool may_quote_values = is_about_values || error.state == "42601"; // A syntax error.
  const diagnostic problem{address_.location,
                           fmt::format("the server says: {} (state {})",
                                       may_quote_values ? without_values(words) : words,
                                       error.state),
                           "the work stops here, and no row that is left counts as done",
                           meaning == error_meaning::denied
                               ? "correct the user, password and database, or grant the right"
                               : "correct that on the server, then run again"};
  if (!is_about_values || !goes_on)
    throw failure{problem};
  if (meaning == error_meaning::conflict)
    throw refused_statement{problem,
                            {hold_reason::conflict, "another row has one of its unique values"}};
  throw refused_statement{problem, {hold_reason::rejected, words}};
}

} // namespace penstock
