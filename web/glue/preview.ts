// The few words by which the history's list tells one text from another.

/** How many bytes are read, since each key press saves the text. */
const HEAD = 1 << 16;
const MOST_FUNCTIONS = 4;
const LONGEST = 120;

/** The name in the header of a function of IR, or of a kernel or a function of PTX that is no extern. */
const FUNCTION = /^\s*(?:define [^@]*@|(?:\.visible |\.weak )?\.(?:entry|func)\s+(?:\([^)]*\)\s*)?)("[^"]*"|[\w$.-]+)/;
/** A line that most modules have. */
const GENERIC = /^\s*($|;|\/\/|target |\.version|\.target|\.address_size)/;

/** The names of the first functions, and the first line that is not generic, unless that starts a function. */
export function preview(bytes: Uint8Array): string {
  const lines = new TextDecoder().decode(bytes.subarray(0, HEAD)).split(/[\r\n]/);
  const names = [...new Set(lines.flatMap((line) => line.match(FUNCTION)?.[1] ?? []))];
  const first = (lines.find((line) => !GENERIC.test(line)) ?? lines.join(" ")).trim();
  const parts = [names.slice(0, MOST_FUNCTIONS).join(", "), FUNCTION.test(first) ? "" : first];
  return parts.filter(Boolean).join(" · ").slice(0, LONGEST);
}
