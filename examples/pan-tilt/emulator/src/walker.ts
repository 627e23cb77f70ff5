// The program `head/examples/walker.rs`: a real sender, on the emulator's clock.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export type Place = readonly [x: number, y: number, z: number];

export class Walker {
  private readonly process;
  private readonly lines: AsyncIterator<string, undefined>;

  constructor(program: string) {
    this.process = spawn(program, { stdio: ["pipe", "pipe", "inherit"] });
    this.lines = createInterface(this.process.stdout)[Symbol.asyncIterator]();
  }

  /** Gives it what the head has sent back and any place to sample, and gets its frames. */
  async exchange(micros: number, place: Place | undefined, back: number[]): Promise<number[]> {
    this.process.stdin.write(`${micros};${place?.join(" ") ?? ""};${back.join(" ")}\n`);
    const { value } = await this.lines.next();
    if (value === undefined) throw new Error("the sender has ended");
    return JSON.parse(value) as number[];
  }

  stop(): void {
    this.process.stdin.end();
  }
}
