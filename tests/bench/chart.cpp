#include "tests/bench/chart.hpp"

#include "tests/bench/peer.hpp"
#include "tests/bench/race.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace penstock::test {
namespace {

constexpr int width = 760;
constexpr int line_height = 22;
constexpr int bars_start = 170;
constexpr double longest_bar = 380;

struct bar {
  std::string work;
  std::string label;
  const char* colour;
  spread speed;
  double wrong_rows = 0;
};

std::vector<bar> measured_bars() {
  std::vector<bar> bars;
  for (const std::string work : {"inserts", "mix", "reused values", "hot keys"}) {
    const auto add = [&](const std::string& who, const std::string& label, const char* colour) {
      if (const auto speed = figure({work, who, speed_measure}))
        bars.push_back(
            {work, label, colour, *speed, figure({work, who, wrong_measure}).value().median});
    };
    add("Penstock", "Penstock", "#1f6feb");
    add(ceiling_of(work), "ready-made SQL", "#afb8c1");
    add(peer_name, peer_name, "#e0a030");
  }
  return bars;
}

std::string draw(const bar& shown, int top, double scale) {
  const auto x_of = [&](double speed) { return bars_start + (speed * scale); };
  const std::string flaw =
      shown.wrong_rows > 0
          ? fmt::format(R"(<tspan fill="#cf222e">, {:.0f} wrong rows</tspan>)", shown.wrong_rows)
          : "";
  return fmt::format(
      R"(<g transform='translate(0 {})'><text x="28" y="13">{}</text>)"
      R"(<rect x="{}" width="{:.0f}" height="17" fill="{}"/>)"
      R"(<path d="M{:.0f} 8.5H{:.0f}" stroke="#1f2328"/><text x="{:.0f}" y="13">{:.0f}{}</text></g>)"
      "\n",
      top, shown.label, bars_start, shown.speed.median * scale, shown.colour,
      x_of(shown.speed.least), x_of(shown.speed.most), x_of(shown.speed.most) + 6,
      shown.speed.median, flaw);
}

} // namespace

void draw_chart() {
  const std::vector<bar> bars = measured_bars();
  double fastest = 1;
  for (const bar& each : bars)
    fastest = std::max(fastest, each.speed.most);

  std::string body;
  int top = 36;
  for (std::string work; const bar& each : bars) {
    if (std::exchange(work, each.work) != each.work) {
      body += fmt::format(R"(<text x="16" y="{}" font-weight="bold">{}</text>)", top + 18, work);
      top += line_height + 4;
    }
    body += draw(each, top, longest_bar / fastest);
    top += line_height;
  }
  save_result("speed.svg",
              fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" )"
                          R"(font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="24" font-size="15">Events a second into MySQL: median and range</text>
{}</svg>
)",
                          width, top + 12, body));
}

} // namespace penstock::test
