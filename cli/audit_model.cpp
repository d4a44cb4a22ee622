#include "cli/commands.h"
#include "cli/outputs.h"
#include "providers/ports/audit.h"
#include "providers/present/html.h"
#include "providers/present/json.h"

namespace heatlens {
namespace {

std::string modelledLabel(const AuditCluster::Dimension &dimension) {
  return dimension.modelled ? text("{0:F2}", *dimension.modelled) : "none";
}

std::string summaryOf(const Audit &audit) {
  return text("LLVM's model is contradicted by {0} of {1}. Of {2}, {3:N} are noise, {4:N} unstable "
              "and {5:N} errors.",
              std::ranges::count(audit.clusters, false, &AuditCluster::matchesModel),
              plural(audit.clusters.size(), "cluster"), plural(audit.points, "measurement"),
              audit.noise, audit.unstable, audit.errors);
}

Json auditJson(const Audit &audit) {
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

std::string auditHtml(const Audit &audit, const std::string &path) {
  std::string body = text("<p>{0}</p><p class=\"quiet\">Each cell has the measured value, and "
                          "under it the model's.</p>\n",
                          escapeHtml(summaryOf(audit)));
  const AuditCluster *last = nullptr;
  for (const AuditCluster &cluster : audit.clusters) {
    if (!last || last->mode != cluster.mode || last->cpu != cluster.cpu) {
      body += text("{0}<h2>{1} on {2}</h2><table><tr><th "
                   "class=\"text\">Opcodes</th><th>Verdict</th><th>Class</th><th>Points</th>",
                   last ? "</table>" : "", escapeHtml(cluster.mode), escapeHtml(cluster.cpu));
      for (const AuditCluster::Dimension &dimension : cluster.dimensions)
        body += text("<th>{0}</th>", escapeHtml(dimension.name));
      body += "</tr>\n";
    }
    last = &cluster;
    body +=
        text("<tr class=\"{0}\"><td class=\"text\">{1}</td><td>{0}</td><td>{2}</td><td>{3}</td>",
             cluster.matchesModel ? "agrees" : "disagrees",
             escapeHtml(llvm::join(cluster.opcodes, " ")), cluster.schedulingClass, cluster.points);
    for (const AuditCluster::Dimension &dimension : cluster.dimensions)
      body += text("<td{0}>{1:F2}<br><span class=\"quiet\">{2}</span></td>",
                   dimension.differs ? " class=\"differs\"" : "", dimension.measured,
                   modelledLabel(dimension));
    body += "</tr>\n";
  }
  body += last ? "</table>" : "";
  if (audit.noise)
    body += text("<h2>Noise</h2><p>{0}</p>", escapeHtml(llvm::join(audit.noiseOpcodes, " ")));
  return htmlPage("Measured against modelled: " + llvm::sys::path::filename(path).str(), body);
}

} // namespace

void showAudit(Session &session, const AuditCommand &command) {
  checkOutput(session, {command.html, OutputKind::Page, {command.path}});
  const Audit audit = auditModel(command.path, command.options, session.progress);
  session.out.warn(audit.problems);
  if (!command.html.empty())
    saveFile(command.html, auditHtml(audit, command.path));
  if (OutputFile::isStandardOutput(command.html))
    return;
  if (session.wantsJson)
    return session.out.json(auditJson(audit));
  for (const AuditCluster &cluster : audit.clusters) {
    session.out
        .put(cluster.matchesModel ? "agrees     " : "disagrees  ",
             cluster.matchesModel ? Style::Good : Style::Error)
        .put(llvm::join(cluster.opcodes, " "))
        .line(
            text("  ({0} on {1}, {2})", cluster.mode, cluster.cpu, plural(cluster.points, "point")),
            Style::Dim);
    if (!cluster.matchesModel)
      session.out.line("           " + cluster.differences());
  }
  session.out.line(summaryOf(audit), Style::Bold);
  if (audit.clusters.empty() && audit.noise > 0)
    session.out.line(text("A cluster needs {0} points that are alike. Try --min-points 1.",
                          command.options.leastPoints.value_or(3)));
}

} // namespace heatlens
