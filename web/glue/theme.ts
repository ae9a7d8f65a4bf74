// Sets the theme before the first paint. A demo gets its own from the host, and never reads storage.

import { isEmbedded, recall } from "./site.ts";

const theme = isEmbedded() ? new URLSearchParams(location.search).get("theme") : recall("local", "ptxfix.theme");
if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
