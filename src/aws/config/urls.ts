export function parseEndpoint(text: string): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** A proxy may be written without its scheme, as `proxy.example.com:3128`. */
export function parseProxy(text: string): URL | undefined {
  return parseEndpoint(text.includes("://") ? text : `http://${text}`);
}
