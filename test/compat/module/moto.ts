import assert from "node:assert/strict";
import { REGION } from "../../../scripts/lib/workspace.ts";

export interface Network {
  readonly vpc_id: string;
  readonly subnet_ids: readonly string[];
}

export interface ScalableTarget {
  readonly ResourceId: string;
  readonly ScalableTargetARN: string;
}

const QUERY_VERSIONS = { ec2: "2016-11-15", elasticloadbalancing: "2015-12-01", iam: "2010-05-08" } as const;

const JSON_TARGETS = {
  ecs: "AmazonEC2ContainerServiceV20141113",
  "application-autoscaling": "AnyScaleFrontendService",
} as const;

/** Calls moto without an SDK. It picks the service by the signature's scope, and verifies nothing. */
export class MotoClient {
  constructor(readonly url: string) {}

  /** The XML reply of a call that has to succeed. */
  async query(
    service: keyof typeof QUERY_VERSIONS,
    Action: string,
    input: Record<string, string> = {},
  ): Promise<string> {
    const body = new URLSearchParams({ Action, Version: QUERY_VERSIONS[service], ...input });
    const response = await fetch(this.url, { method: "POST", headers: signature(service), body });
    const xml = await response.text();
    assert.ok(response.ok, `${Action}: ${xml}`);
    return xml;
  }

  json(service: keyof typeof JSON_TARGETS, operation: string, input: object): Promise<Response> {
    const headers = {
      ...signature(service),
      "content-type": "application/x-amz-json-1.1",
      "x-amz-target": `${JSON_TARGETS[service]}.${operation}`,
    };
    return fetch(this.url, { method: "POST", headers, body: JSON.stringify(input) });
  }

  async scalableTargets(): Promise<ScalableTarget[]> {
    const reply = await this.json("application-autoscaling", "DescribeScalableTargets", {
      ServiceNamespace: "ecs",
    });
    return ((await reply.json()) as { ScalableTargets: ScalableTarget[] }).ScalableTargets;
  }

  async createNetwork(): Promise<Network> {
    const [VpcId = ""] = elements(
      await this.query("ec2", "CreateVpc", { CidrBlock: "10.0.0.0/16" }),
      "vpcId",
    );
    const subnets: string[] = [];
    for (const [index, zone] of ["a", "b"].entries()) {
      const subnet = { VpcId, CidrBlock: `10.0.${index}.0/24`, AvailabilityZone: REGION + zone };
      subnets.push(...elements(await this.query("ec2", "CreateSubnet", subnet), "subnetId"));
    }
    return { vpc_id: VpcId, subnet_ids: subnets };
  }
}

/** The text of each element of that name. */
export function elements(xml: string, name: string): string[] {
  return [...xml.matchAll(new RegExp(`<${name}>([^<]*)</${name}>`, "g"))].map(([, text = ""]) => text);
}

function signature(service: string): Record<string, string> {
  const scope = `AKIASIMULATEDACCOUNT/20260101/${REGION}/${service}/aws4_request`;
  return { authorization: `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=0` };
}
