#pragma once

namespace penstock::test {

/// Saves the speeds that were measured so far as speed.svg.
void draw_chart();

} // namespace penstock::test
