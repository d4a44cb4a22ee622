#include "present/measurement_pages.h"

#include "indexer/support/units.h"
#include "present/table_notes.h"

namespace heatlens {
namespace {

std::string summaryOf(const Audit &audit) {
  return text("LLVM's model is contradicted by {0} of {1}. Of {2}, {3:N} are noise, {4:N} unstable "
              "and {5:N} errors.",
              std::ranges::count(audit.clusters, false, &AuditCluster::matchesModel),
              plural(audit.clusters.size(), "cluster"), plural(audit.points, "measurement"),
              audit.noise, audit.unstable, audit.errors);
}

/// `clusters` are of one mode and CPU.
Table tableOf(llvm::ArrayRef<AuditCluster> clusters) {
  using Role = Table::Cell::Role;
  Table table = {{{"Opcodes", Role::Text}, {"Verdict"}, {"Class"}, {"Points"}}};
  for (const AuditCluster::Dimension &dimension : clusters.front().dimensions)
    table.headings.push_back({dimension.name});
  for (const AuditCluster &cluster : clusters) {
    Table::Row row = {{{llvm::join(cluster.opcodes, " "), Role::Text},
                       {cluster.matchesModel ? "agrees" : "disagrees"},
                       {std::to_string(cluster.schedulingClass)},
                       {std::to_string(cluster.points)}},
                      cluster.matchesModel ? Tone::Good : Tone::Warning};
    for (const AuditCluster::Dimension &dimension : cluster.dimensions)
      row.cells.push_back(
          {text("{0:F2}", dimension.measured) + Words::lineBreak() +
               quiet(dimension.modelled ? text("{0:F2}", *dimension.modelled) : "none"),
           Role::Number, dimension.differs ? Tone::Alarm : Tone::Plain});
    table.rows.push_back(std::move(row));
  }
  return table;
}

} // namespace

Page pageOf(const MeasureAnswer &answer, const std::string &output) {
  const auto label = [](std::optional<double> cycles) {
    return cycles ? text("{0:F2}", *cycles) : "-";
  };
  Page page;
  page.row(
      strong(text("{0,8} {1,10}  cycles on this CPU ({2})", "latency", "throughput", answer.cpu)));
  for (const MeasureAnswer::Row &row : answer.rows) {
    page.row(text("{0,8} {1,10}  {2}", label(row.latency), label(row.throughput), row.text));
    page += quiet(row.obstacle.empty() ? "" : "   skipped: " + row.obstacle);
  }
  return page.paragraph(text("To compare them with the model: heatlens audit-model {0}", output));
}

Json jsonOf(const MeasureAnswer &answer, const std::string &output) {
  const auto orNull = [](std::optional<double> cycles) { return cycles ? Json(*cycles) : Json(); };
  Json rows = Json::array();
  for (const MeasureAnswer::Row &row : answer.rows)
    rows.push_back({{"text", row.text},
                    {"latency", orNull(row.latency)},
                    {"rthroughput", orNull(row.throughput)},
                    {"skipped", row.obstacle.empty() ? Json() : Json(row.obstacle)}});
  return {{"output", output}, {"cpu", answer.cpu}, {"instructions", std::move(rows)}};
}

Page pageOf(const Audit &audit, const AuditOptions &options) {
  Page page;
  for (const AuditCluster &cluster : audit.clusters) {
    page.row(cluster.matchesModel ? Words("agrees     ", Tone::Good)
                                  : Words("disagrees  ", Tone::Bad));
    page += llvm::join(cluster.opcodes, " ");
    page += quiet(
        text("  ({0} on {1}, {2})", cluster.mode, cluster.cpu, plural(cluster.points, "point")));
    if (!cluster.matchesModel)
      page.row("           " + describe(cluster.differences()));
  }
  page.paragraph(strong(summaryOf(audit)));
  if (audit.clusters.empty() && audit.noise > 0)
    page.paragraph(text("A cluster needs {0} points that are alike. Try --min-points 1.",
                        options.leastPoints.value_or(3)));
  return page;
}

Page fullPageOf(const Audit &audit, const std::string &path) {
  Page page;
  page.title = text("Measured against modelled: {0}", llvm::sys::path::filename(path));
  page.paragraph(summaryOf(audit))
      .paragraph(quiet("Each cell has the measured value, and under it the model's."));
  for (llvm::ArrayRef<AuditCluster> rest = audit.clusters; !rest.empty();) {
    const AuditCluster &first = rest.front();
    const auto alike = rest.take_while([&](const AuditCluster &cluster) {
      return cluster.mode == first.mode && cluster.cpu == first.cpu;
    });
    page.heading(text("{0} on {1}", first.mode, first.cpu)).table(tableOf(alike));
    rest = rest.drop_front(alike.size());
  }
  if (audit.noise)
    page.heading("Noise").paragraph(llvm::join(audit.noiseOpcodes, " "));
  return page;
}

Json jsonOf(const Audit &audit) {
  Json clusters = Json::array();
  for (const AuditCluster &cluster : audit.clusters) {
    Json &json = clusters.emplace_back(Json{{"opcodes", cluster.opcodes},
                                            {"matchesModel", cluster.matchesModel},
                                            {"mode", cluster.mode},
                                            {"cpu", cluster.cpu},
                                            {"schedulingClass", cluster.schedulingClass},
                                            {"points", cluster.points},
                                            {"differs", Json::array()}});
    for (const AuditCluster::Dimension &dimension : cluster.dimensions) {
      json["measured"][dimension.name] = dimension.measured;
      json["modelled"][dimension.name] = dimension.modelled ? Json(*dimension.modelled) : Json();
      if (dimension.differs)
        json["differs"].push_back(dimension.name);
    }
  }
  return {
      {"clusters", std::move(clusters)},    {"points", audit.points},     {"noise", audit.noise},
      {"noiseOpcodes", audit.noiseOpcodes}, {"unstable", audit.unstable}, {"errors", audit.errors}};
}

} // namespace heatlens
