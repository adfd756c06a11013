// Values that ECS or Terraform hands back in another form than the one that was written.
import assert from "node:assert/strict";
import { Ecs, roleArn } from "../support/ecs.ts";
import { atApply, raw, services } from "../support/hcl.ts";
import { scenario } from "../support/scenario.ts";
import { blueGreen, web } from "../support/world.ts";

const group = (name) => `arn:aws:vpc-lattice:us-east-1:123456789012:targetgroup/tg-${name}`;
const guard = (enable) => [{ enable, rollback: true }];
const alarms = (enable) => [{ alarm_names: ["5xx"], enable, rollback: true }];

scenario(
  "guards go off, a tag turns out null and a Lattice port moves, all in one apply",
  async ({ tf, sim }) => {
    const ecs = new Ecs(sim);
    const fleet = (enable, port_name, tags) =>
      services({
        guarded: { ...web, deployment_circuit_breaker: guard(enable), alarms: alarms(enable) },
        tagged: { ...web, tags: { team: "a", ...tags } },
        retagged: { ...web, tags: { port: port_name, ...tags } },
        latticed: {
          ...web,
          vpc_lattice_configurations: [
            { port_name, role_arn: roleArn("lattice"), target_group_arn: group("blue") },
          ],
        },
      });
    const lattice = () => ecs.service("latticed").deployments[0].vpcLatticeConfigurations[0];
    await tf.apply(fleet(true, "http", {}));
    const advancedConfiguration = { alternateTargetGroupArn: group("green") };
    ecs.update({ vpcLatticeConfigurations: [{ ...lattice(), advancedConfiguration }] }, "latticed");

    await tf.apply(fleet(false, "admin", { owner: atApply(raw("tostring(null)")) }), { converges: false });
    assert.deepEqual((await tf.plan(fleet(false, "admin", { owner: null }))).actions, {});
    assert.equal(ecs.service("guarded").deploymentConfiguration.deploymentCircuitBreaker.enable, false);
    assert.deepEqual([ecs.tags("tagged"), ecs.tags("retagged")], [{ team: "a" }, { port: "admin" }]);
    assert.deepEqual([lattice().portName, lattice().advancedConfiguration], ["admin", advancedConfiguration]);

    const errors = await tf.planFails(services({ released: { ...blueGreen, alarms: alarms(false) } }));
    assert.match(errors, /CODE_DEPLOY service with alarms, even with enable = false/);
  },
  { tolerate: ["tags"] },
);
