
#include <algorithm>

#include "harness/base/text.hpp"
#include "harness/report/grid.hpp"
#include "harness/report/size/size_view.hpp"

namespace harness {
namespace {

Grid grid_of(const std::vector<WhyLink>& links, size_t top) {
  Grid grid;
  for (size_t index = 0; index < std::min(top, links.size()); ++index) {
    const WhyLink& link = links[index];
    add_row(grid, {{{"object"}, {link.object}},
                   {{"needed for"}, {link.symbol}},
                   {{"size", true}, {with_commas(link.own.bytes)}},
                   {{"flash", true}, {with_commas(link.own.flash)}},
                   {{"RAM", true}, {with_commas(link.own.ram)}},
                   {{"pulls in", true}, {with_commas(link.pulled.bytes)}},
                   {{"members", true}, {with_commas(link.pulled.objects)}},
                   {{"freed", true}, {link.freed ? with_commas(link.freed->bytes) : ""}}});
  }
  drop_empty_columns(grid);
  return grid;
}

std::string heading_of(const WhyAnswer& answer) {
  const std::string subject =
      answer.subject + (answer.size ? " (" + plural(*answer.size, "byte") + ")" : "");
  if (!answer.absence.empty()) return subject + " takes no room: " + answer.absence;
  if (answer.chain.size() == 1) {
    return subject + " is linked in because " + answer.chain[0].object + " is on the command line";
  }
  return subject + " is linked in because " + answer.chain[0].object + " needs " +
         answer.chain[1].symbol;
}

}  // namespace

Document view_of(const SizeDetail& detail, const std::vector<WhyAnswer>& answers, size_t top) {
  Document view{.title = detail.path + ": why it is linked in",
                .layout = Document::Layout::Inventory};
  for (const WhyAnswer& answer : answers) {
    view.parts.push_back({heading_of(answer), grid_of(answer.chain, SIZE_MAX)});
    if (!answer.referrers.empty())
      view.parts.back().notes = {"Objects that refer to it: " + some_of(answer.referrers, top)};
    if (answer.pulls.empty()) continue;
    view.parts.push_back(
        {"What " + answer.chain.back().object + " pulls in", grid_of(answer.pulls, top)});
    if (answer.pulls.size() > top) {
      view.parts.back().notes.push_back(with_commas(answer.pulls.size() - top) +
                                        " more; --all shows them.");
    }
  }
  if (view.parts.empty()) return view;
  std::vector<std::string>& notes = view.parts.back().notes;
  notes.emplace_back("Sizes are in bytes. Each member counts under one object that pulls it in.");
  if (std::any_of(answers.begin(), answers.end(),
                  [](const WhyAnswer& each) { return each.chain.back().freed.has_value(); })) {
    notes.emplace_back("freed is an estimate of what would go if nothing referred to that object.");
  }
  return view;
}

Grid why_rows(const std::vector<WhyAnswer>& answers) {
  Grid grid{{{"name"},
             {"object"},
             {"symbol"},
             {"size", true},
             {"flash", true},
             {"ram", true},
             {"pulls_in", true},
             {"members", true},
             {"freed", true}}};
  for (const WhyAnswer& answer : answers) {
    for (const WhyLink& link : answer.chain) {
      grid.rows.push_back({{answer.subject},
                           {link.object},
                           {link.symbol},
                           {std::to_string(link.own.bytes)},
                           {std::to_string(link.own.flash)},
                           {std::to_string(link.own.ram)},
                           {std::to_string(link.pulled.bytes)},
                           {std::to_string(link.pulled.objects)},
                           {link.freed ? std::to_string(link.freed->bytes) : ""}});
    }
  }
  return grid;
}

}  // namespace harness
