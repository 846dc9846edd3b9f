#pragma once

#include "connectors/row_script.hpp"
#include "connectors/sql/dialect.hpp"

namespace penstock {

class sql_script final : public row_script {
public:
  explicit sql_script(const dialect& speech) : speech_{&speech} {}

  [[nodiscard]] std::string opening() const override {
    return speech_->script_settings().append(speech_->transaction_start());
  }
  [[nodiscard]] std::string closing() const override { return "COMMIT;\n"; }
  [[nodiscard]] std::string removal(const table& of, const row_key& key) const override;
  [[nodiscard]] std::string insertion(const table& of, const row& image) const override;
  [[nodiscard]] std::string update(const table& of, const row& image,
                                   std::span<const std::size_t> columns) const override;

private:
  [[nodiscard]] std::string spell(const column& slot, value cell) const;
  [[nodiscard]] std::string where(const table& of, const row_key& key) const;

  const dialect* speech_;
};

} // namespace penstock
