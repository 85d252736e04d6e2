// What the page, the frame and the worker say to each other.

/** All that Python needs. The worker can fetch nothing, so the page hands it these, each in gzip. */
export interface Runtime {
  worker: Blob;
  wasm: Blob;
  standard: Blob;
  packs: Blob[];
}

/** From the page to the frame. `start` brings the port on which the worker answers. */
export type Order = { do: "start"; runtime: Runtime } | { do: "call"; request: string } | { do: "stop" | "ping" };

/** From the frame to the worker. The call is to be interrupted once the blob URL `leave` has been revoked. */
export type Task = { do: "start"; runtime: Runtime } | { do: "call"; request: string; leave: string };

/** From the worker, or the frame, to the page. A program can send these too, so the page believes none of their form. */
export interface Report {
  is: "ready" | "event" | "reply" | "interrupted" | "stopped" | "crashed" | "pong";
  text?: string;
}
