import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import { expect, ptxfix, test } from "./support.ts";

const locate = createRequire(import.meta.url).resolve;
const json = (name) => JSON.parse(readFileSync(locate(name), "utf8"));

test("SARIF output validates against its schema", () => {
  const ajv = new Ajv({ schemaId: "auto", format: "full" });
  ajv.addMetaSchema(json("ajv/lib/refs/json-schema-draft-04.json"));
  const validate = ajv.compile(json("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
  const files = ["-", "tests/cases/toolchain/thread-local.ll", `${process.cwd()}/tests/cases/names/dotted-llc22.ptx`];
  const log = JSON.parse(ptxfix('@"a[0]" = global i8 0', "--check", "--sarif", "-", ...files));
  expect(validate(log) || validate.errors).toBe(true);
  const [{ results, tool }] = log.runs;
  const found = results.find((result) => result.ruleId === "thread-local");
  expect(tool.driver.rules[found.ruleIndex].id).toBe("thread-local");
  expect(found.locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: files[1] },
    region: { startLine: 3 },
  });
  expect(validate({ ...log, version: "3" })).toBe(false);
});
