#include "harness/base/text.hpp"
#include "harness/result/json/run_schema.hpp"
#include "harness/result/json/schema.hpp"

namespace harness::schema {
namespace {

constexpr Object kSizeSection{
    always("name", &SizeSection::name),
    always("address", &SizeSection::address),
    always("load_address", &SizeSection::load_address),
    required("size", &SizeSection::size),
    always("column", &SizeSection::column, Named{SizeColumn::Bss, SizeColumn::Text}),
    sparse("code", &SizeSection::code),
    sparse("flash", &SizeSection::flash),
    sparse("ram", &SizeSection::ram),
    sparse("per_thread", &SizeSection::per_thread),
    sparse("eeprom", &SizeSection::eeprom),
};

constexpr Object kSizeOrigin{
    always("owner", &SizeOrigin::owner, Named{Owner::Vendor, Owner::Unknown}),
    sparse("file", &SizeOrigin::file),
    sparse("object", &SizeOrigin::object),
    sparse("library", &SizeOrigin::library),
    sparse("guessed", &SizeOrigin::guessed),
};

constexpr Object kSizeRegion{
    always("name", &SizeRegion::name),   required("origin", &SizeRegion::origin),
    required("used", &SizeRegion::used), sparse("length", &SizeRegion::length),
    sparse("gaps", &SizeRegion::gaps),
};

constexpr Object kInlinedSize{always("symbol", &SizeItem::Inlined::symbol),
                              always("size", &SizeItem::Inlined::size)};

constexpr Object kSizeItem{
    always("kind", &SizeItem::kind,
           Named{SizeItem::Kind::StackAndHeap, SizeItem::Kind::Unattributed}),
    sparse("symbol", &SizeItem::symbol),
    sparse("aliases", &SizeItem::aliases),
    sparse("folded", &SizeItem::folded),
    always("section", &SizeItem::section, IndexInto{&SizeDetail::sections}),
    always("address", &SizeItem::address),
    required("size", &SizeItem::size),
    sparse("instructions", &SizeItem::instructions),
    sparse("origin", &SizeItem::origin, IndexInto{&SizeDetail::origins}),
    sparse("line", &SizeItem::line),
    sparse("fingerprint", &SizeItem::fingerprint),
    sparse("local", &SizeItem::local),
    sparse("guessed", &SizeItem::guessed),
    sparse("inlined", &SizeItem::inlined, List{kInlinedSize}),
};

constexpr Object kSizeDetail{
    always("path", &SizeDetail::path),
    always("type", &SizeDetail::type),
    sparse("machine", &SizeDetail::machine),
    sparse("stripped", &SizeDetail::stripped),
    sparse("instructions_guessed", &SizeDetail::instructions_guessed),
    sparse("guessed_totals", &SizeDetail::guessed_totals),
    sparse("outside_stack", &SizeDetail::outside_stack),
    sparse("outside_heap", &SizeDetail::outside_heap),
    sparse("padding_instructions", &SizeDetail::padding_instructions),
    sparse("warnings", &SizeDetail::warnings),
    sparse("regions", &SizeDetail::regions, List{kSizeRegion, Layout::LineEach}),
    always("sections", &SizeDetail::sections, List{kSizeSection, Layout::LineEach}),
    always("origins", &SizeDetail::origins, List{kSizeOrigin, Layout::LineEach}),
    always("items", &SizeDetail::items, List{kSizeItem, Layout::LineEach}),
};

void check_sums(const Node& items, const SizeDetail& detail) {
  std::vector<uint64_t> sums(detail.sections.size());
  for (const SizeItem& item : detail.items) sums[item.section] += item.size;
  for (size_t index = 0; index < sums.size(); ++index) {
    const SizeSection& section = detail.sections[index];
    if (sums[index] != section.size) items.fail("do not sum to the size of " + quote(section.name));
  }
}

}  // namespace

Json write_size_detail(const SizeDetail& detail, JsonWriter& writer) {
  return kSizeDetail.write(detail, writer);
}

SizeDetail read_size_detail(const Node& node) {
  SizeDetail detail;
  kSizeDetail.read(node, detail, detail);
  check_sums(node["items"], detail);
  return detail;
}

}  // namespace harness::schema
