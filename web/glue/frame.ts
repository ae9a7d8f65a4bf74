// The inside of a demo's iframe: tells the host its height and whether it is in use, and takes the host's theme.

export type ToHost = { ptxfixHeight?: number; ptxfixIsUsed?: true };
export type ToFrame = { ptxfixTheme: "light" | "dark" };

export function joinHost(): void {
  new ResizeObserver(() => {
    // Until the app is up, the host keeps showing its plain code block.
    if (!document.querySelector(".cm-editor")) return;
    const message: ToHost = { ptxfixHeight: Math.ceil(document.body.getBoundingClientRect().height) };
    parent.postMessage(message, "*");
  }).observe(document.body);

  const used: ToHost = { ptxfixIsUsed: true };
  for (const name of ["pointerdown", "keydown", "input", "drop"]) {
    addEventListener(name, () => parent.postMessage(used, "*"), { capture: true, once: true });
  }

  addEventListener("message", ({ source, data }: MessageEvent<Partial<ToFrame> | null>) => {
    const theme = data?.ptxfixTheme;
    if (source === parent && (theme === "light" || theme === "dark")) document.documentElement.dataset.theme = theme;
  });
}
