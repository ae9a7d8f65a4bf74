// The inside of a demo's iframe: tells the host its height, and takes the host's theme.

export type ToHost = { ptxfixHeight: number };
export type ToFrame = { ptxfixTheme: "light" | "dark" };

export function joinHost(): void {
  new ResizeObserver(() => {
    // Until the app is up, the host keeps showing its plain code block.
    if (!document.querySelector(".cm-editor")) return;
    const message: ToHost = { ptxfixHeight: Math.ceil(document.body.getBoundingClientRect().height) };
    parent.postMessage(message, "*");
  }).observe(document.body);

  addEventListener("message", ({ source, data }: MessageEvent<Partial<ToFrame> | null>) => {
    const theme = data?.ptxfixTheme;
    if (source === parent && (theme === "light" || theme === "dark")) document.documentElement.dataset.theme = theme;
  });
}
