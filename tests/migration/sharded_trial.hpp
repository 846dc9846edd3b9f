#pragma once

#include "tests/rig/database.hpp"
#include "tests/rig/messages.hpp"
#include "tests/rig/process.hpp"
#include "tests/support/catch.hpp"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace penstock::test {

/// Sources `east` and `west`, each with a stream of one file, and one target.
struct sharded_trial {
  sharded_trial(const std::string& source_engine, const std::string& target_engine,
                const lines& definitions)
      : east{source_engine}, west{source_engine}, target{target_engine} {
    for (const std::string& definition : definitions) {
      east.run(definition);
      west.run(definition);
    }
    folder.write("east", "");
    folder.write("west", "");
  }

  /// `shop` in the message stands for that source's database.
  void publish(const database& from, std::string message) {
    folder.append(&from == &east ? "east" : "west",
                  message.replace(message.find("shop"), 4, from.name()) + "\n");
  }

  /// Each source gets the rules, with its own database for SHOP. NEW is the target's.
  ending command(const std::string& words) {
    std::string text =
        fmt::format("name = '{}'\nverify = {{ settle = '50ms' }}\ntargets.new.url = '{}'\n",
                    target.name(), target.url());
    for (const auto& [name, source] : {std::pair{"east", &east}, {"west", &west}})
      text += fmt::format(
          "sources.{0}.url = '{1}'\nstreams.{0} = {2}\n", name, source->url(),
          streams.contains(name)
              ? streams.at(name)
              : fmt::format("{{ files = ['{}'], format = 'canal', row_image = 'full' }}", name));
    for (const auto& [name, source] : {std::pair{"east", &east}, {"west", &west}})
      text += absl::StrReplaceAll(
                  rules, {{"[[tables]]", fmt::format("[[tables]]\nsources = ['{}']", name)},
                          {"SHOP", source->name()},
                          {"NEW", target.name()}}) +
              "\n";
    lines arguments = absl::StrSplit(words, ' ');
    arguments.push_back(folder.write("job.toml", text + more));
    ending done = process{arguments}.finish();
    UNSCOPED_INFO(done.out << done.err);
    return done;
  }

  /// Each as `TABLE kind KEY`.
  [[nodiscard]] lines differences() {
    const auto result = nlohmann::ordered_json::parse(command("verify --json").out);
    REQUIRE(result.at("complete") == true);
    lines found;
    for (const auto& each : result.at("differences")) {
      const std::string table = each.at("table");
      found.push_back(fmt::format("{} {} {}", table.substr(table.find('.') + 1),
                                  each.at("kind").get<std::string>(), each.at("key").dump()));
    }
    std::ranges::sort(found);
    return found;
  }

  database east;
  database west;
  database target;
  scratch_folder folder;
  std::map<std::string, std::string> streams;
  std::string rules;
  /// Rules that are given once, as they are.
  std::string more;
};

} // namespace penstock::test
