export const SHOW_COMMAND = "terraform show -json tfplan > plan.json";
export const HOW_TO_MAKE_A_PLAN = `Make the file with:\n\n  terraform plan -out=tfplan\n  ${SHOW_COMMAND}`;

/** Input on which no verdict can be given. The code has the command print the message alone and exit with 1. */
export class UnusableInput extends Error {
  readonly code = "ERR_UNUSABLE_INPUT";
}
