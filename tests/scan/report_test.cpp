#include "scan_fixture.h"

namespace offramp {
namespace {

using Report = ScanTest;

TEST_F(Report, TextGroupsWrappersUnderTheirCoreAndRanksTheCards) {
  const std::string text = run_offramp({"scan", gateway}).out;
  EXPECT_THAT(text, testing::ContainsRegex("cipher.c:[0-9]+:1: note: encrypt_block is aes"));
  EXPECT_THAT(text, HasSubstr("    wrapper encrypt_chained"));
  EXPECT_LT(text.find("\nocteon-10"), text.find("\nipu-e2100"));
}

TEST_F(Report, AdvisesOnEachFindingAndOnTheWhole) {
  const Json report = scan_json({gateway, "--device", "BlueField-3"});
  EXPECT_EQ(finding_in(report, "header_sum")["advice"]["takes"], "yes");
  EXPECT_EQ(finding_in(report, "digest")["advice"]["takes"], "no");
  EXPECT_EQ(finding_in(report, "frame_check")["advice"]["takes"], "unknown");
  EXPECT_EQ(report["cards"][0]["protocols"][0]["protocol"], "IPsec");
}

TEST_F(Report, RanksByAProfile) {
  const Path profile =
      project.write("perf.txt",
                    "# Overhead  Command  Shared Object  Symbol\n"
                    "  41.50%  vpn  vpn  [.] frame_check\n  20.00%  vpn  vpn  [.] absorb.part.0\n");
  const Json findings = scan_json({gateway, "--profile", profile})["findings"];
  EXPECT_EQ(findings[0]["function"], "frame_check");
  EXPECT_EQ(findings[1]["cpu_share"], 0.2);
}

TEST_F(Report, SarifHasARuleAndAPlaceForEachResult) {
  const Path source = project.write("a b.c", kWholeCrc);
  const Json run = Json::parse(run_offramp({"scan", source, "--format", "sarif"}).out)["runs"][0];
  const Json& place = run["results"][0]["locations"][0]["physicalLocation"];
  EXPECT_EQ(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
  EXPECT_EQ(place["artifactLocation"]["uri"], fmt::format("file://{}/a%20b.c", project.path()));
  EXPECT_EQ(place["region"]["startLine"], 2);
}

TEST_F(Report, TheBillOfMaterialsHoldsOnlyCryptography) {
  const Json bill = Json::parse(run_offramp({"scan", gateway, "--format", "cbom"}).out);
  std::set<std::string> primitives;
  for (const Json& asset : bill["components"])
    primitives.insert(asset["cryptoProperties"]["algorithmProperties"]["primitive"]);
  EXPECT_THAT(primitives, testing::ElementsAre("block-cipher", "hash", "mac"));
}

TEST_F(Report, ThePageKeepsNamesAsTextAndFiltersInABrowser) {
  project.write("src/<script>.c", kWholeCrc);
  ASSERT_EQ(run_offramp(
                {"scan", project / "src", gateway, "--format", "html", "-o", project / "page.html"})
                .status,
            0);
  std::string page = read_file(project / "page.html");
  EXPECT_THAT(page, HasSubstr("&#60;script&#62;.c"));
  EXPECT_THAT(page, Not(HasSubstr("<script>.c")));

  SKIP_WITHOUT("chromium");
  page.replace(page.find("<option>crc"), 7, "<option selected");
  std::vector<std::string> command = {"chromium",
                                      "--headless",
                                      "--disable-gpu",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      fmt::format("--user-data-dir={}", project / "browser"),
                                      "--dump-dom",
                                      project.write("chosen.html", page)};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  EXPECT_THAT(run_program(command).out, HasSubstr(">3 shown<"));
}

}  // namespace
}  // namespace offramp
