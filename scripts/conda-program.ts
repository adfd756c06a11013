// `conda-program SPEC NAME` prints the path of a program in a conda-forge package, installing it if need be.
import { join } from "node:path";
import { condaPackage } from "./lib/conda.ts";

const [spec = "", name = ""] = process.argv.slice(2);
console.log(join(await condaPackage(spec), "bin", name));
