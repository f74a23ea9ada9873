const TIMEOUT_MS = 10_000;

/** Resolves to {ok, code, message} whatever happens. */
export async function post(path, body = {}, timeoutMs = TIMEOUT_MS) {
  try {
    const response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    });
    return await response.json();
  } catch {
    return {
      ok: false,
      code: "no-answer",
      message: "No answer came. Check the screen before you try again.",
    };
  }
}
