// moto's Application Auto Scaling looks for a service in moto's own ECS, and has no tags. This stands in front of
// it, and makes up for both.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Simulator } from "../../../src/simulator/index.ts";
import type { MotoClient } from "./moto.ts";

interface Input {
  readonly ResourceId?: string;
  readonly ResourceARN?: string;
  readonly Tags?: Record<string, string>;
}

export interface Autoscaling {
  readonly url: string;
  close(): void;
}

export async function startAutoscaling(sim: Simulator, moto: MotoClient): Promise<Autoscaling> {
  const mirrored = new Set<string>();
  const tags = new Map<string, Input["Tags"]>();

  async function answer(operation: string, input: Input): Promise<Response> {
    if (operation === "ListTagsForResource") {
      const target = (await moto.scalableTargets()).find(
        (each) => each.ScalableTargetARN === input.ResourceARN,
      );
      return Response.json({ Tags: tags.get(target?.ResourceId ?? "") ?? {} });
    }
    if (operation === "RegisterScalableTarget") {
      const { ResourceId = "" } = input;
      const [, cluster = "", serviceName = ""] = ResourceId.split("/");
      const { services = [] } = sim.call("DescribeServices", { cluster, services: [serviceName] });
      if (services[0]?.status !== "ACTIVE") {
        const refusal = { __type: "ValidationException", message: `${ResourceId} is not an active service` };
        return Response.json(refusal, { status: 400 });
      }
      if (!mirrored.has(cluster)) await moto.json("ecs", "CreateCluster", { clusterName: cluster });
      if (!mirrored.has(ResourceId))
        await moto.json("ecs", "CreateService", { cluster, serviceName, desiredCount: 0 });
      mirrored.add(cluster).add(ResourceId);
      tags.set(ResourceId, input.Tags ?? tags.get(ResourceId));
    }
    return moto.json("application-autoscaling", operation, input);
  }

  const server = createServer(async (request, response) => {
    const [, operation = ""] = String(request.headers["x-amz-target"]).split(".");
    const reply = await answer(operation, (await json(request)) as Input);
    response.writeHead(reply.status, { "content-type": "application/x-amz-json-1.1" });
    response.end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
