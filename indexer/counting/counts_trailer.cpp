#include "indexer/counting/counts_trailer.h"

#include "indexer/migrations/migrations.h"
#include "indexer/support/tagged.h"
#include "indexer/support/trailer.h"

namespace heatlens {
namespace {

constexpr const char *magic = "HEATCNT2";

} // namespace

void appendCounts(const std::string &recording, const std::string &name,
                  const ExactCounts &counts) {
  if (const std::error_code error = Trailer{magic, tagged::encode(counts)}.appendTo(recording))
    fail("{0}: cannot add the counts: {1}", name, error.message());
}

ExactCounts readAppendedCounts(const InputFile &recording) {
  const std::optional<Trailer> current = Trailer::of(recording, magic);
  const std::optional<Trailer> trailer =
      current ? current : Trailer::of(recording, migrations::countsMagic1);
  if (!trailer)
    return {};
  if (trailer->isDamaged)
    return {.problems = {Problem::warning(Problem::Code::CountsDamaged)}};
  return current ? tagged::decode<ExactCounts>(trailer->content)
                 : migrations::readCounts1(trailer->content);
}

} // namespace heatlens
