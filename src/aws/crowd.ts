/**
 * Core's workers each ask for one service, do other work, and come back for the next. So the number of reads
 * that were unanswered at once tells how many a batch can hope for, however slow the machine is.
 */
export class Crowd {
  private readonly clusters = new Map<string, { unanswered: number; usual: number }>();
  private unanswered = 0;
  /** As many as core's parallelism allows, once it has been reached. */
  private workers = 0;

  /** Counts a read of `cluster` for as long as it takes. */
  async during<T>(cluster: string, read: () => Promise<T>): Promise<T> {
    const reads = this.readsOf(cluster);
    reads.usual = Math.max(reads.usual, ++reads.unanswered);
    this.workers = Math.max(this.workers, ++this.unanswered);
    try {
      return await read();
    } finally {
      reads.unanswered--;
      this.unanswered--;
    }
  }

  /** A worker that waits for another cluster will not come. */
  expectedIn(cluster: string): number {
    const { unanswered, usual } = this.readsOf(cluster);
    return Math.min(usual, this.workers - (this.unanswered - unanswered));
  }

  /** The others did not come, so the next batch does not wait for them. */
  giveUpOn(cluster: string): void {
    const reads = this.readsOf(cluster);
    reads.usual = reads.unanswered;
  }

  private readsOf(cluster: string): { unanswered: number; usual: number } {
    const reads = this.clusters.get(cluster) ?? { unanswered: 0, usual: 0 };
    this.clusters.set(cluster, reads);
    return reads;
  }
}
