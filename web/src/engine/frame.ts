// The script of a sandboxed frame, whose worker inherits from it a policy with no network and an origin with no storage.
// It also carries Stop to a worker that is too busy to take a message. It listens to nothing that the worker posts.

import type { Order, Report, Runtime, Task } from "./messages";
import { inflated } from "./packs";

function serve(page: MessagePort): void {
  let worker: Worker | undefined;
  let leave: string | undefined;
  let isAtWork = false;
  const report = (message: Report) => page.postMessage(message);
  const assign = (task: Task, ports: readonly MessagePort[] = []) => worker?.postMessage(task, [...ports]);

  async function start(runtime: Runtime, ports: readonly MessagePort[]): Promise<void> {
    worker = new Worker(URL.createObjectURL(await inflated(runtime.worker, "text/javascript").blob()));
    // Later errors are those of a program's own callbacks.
    worker.onerror = (fault) => isAtWork || report({ is: "crashed", text: fault.message });
    assign({ do: "start", runtime }, ports);
  }

  page.onmessage = ({ data: order, ports }: MessageEvent<Order>) => {
    if (order.do === "start") {
      start(order.runtime, ports).catch((fault) => report({ is: "crashed", text: String(fault) }));
    } else if (order.do === "call") {
      isAtWork = true;
      leave ??= URL.createObjectURL(new Blob(["go on"]));
      assign({ ...order, leave });
    } else if (order.do === "ping") {
      report({ is: "pong" });
    } else if (leave) {
      URL.revokeObjectURL(leave);
      leave = undefined;
    }
  };
}

self.onmessage = ({ source, ports: [page] }) => {
  if (source === parent && page) {
    self.onmessage = null;
    serve(page);
  }
};
