import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** Labels come from fixed lists or from namespaces, never from objects' names or content. */
export class Metrics {
  readonly registry = new Registry();

  readonly findings = this.counter('findings_total', 'Findings in reviews.', 'rule', 'severity');
  readonly stamps = this.counter('stamps_total', 'Writes that a stamp changed, without dry runs.', 'stamp');
  readonly decisions = this.counter('decisions_total', "The same writes, by the stamp's decision.", 'stamp', 'state');
  readonly failures = this.counter('rule_errors_total', 'Rules and stamps that threw.', 'rule');
  readonly policyReloads = this.counter('policy_reloads_total', 'Changes to the policy file.', 'result');
  readonly reconcilerWrites = this.counter('reconciler_writes_total', 'Writes made to move a stamp.', 'result');
  readonly passes = this.counter('passes_total', 'Passes in which the leader gave every object its turn.');
  readonly alerts = this.counter('alerts_total', "Events for Flux's notification-controller.", 'result');
  readonly leader = this.gauge('leader', '1 on the replica that holds the Lease.');
  readonly reachable = this.gauge('webhook_reachable', "1 when the leader's dry run reached the webhook.", 'phase');
  readonly queueDepth = this.gauge('queue_depth', 'Objects that wait for the leader.');
  readonly watchContact = this.gauge(
    'watch_last_contact_timestamp_seconds',
    'When a watch last heard from the API server.',
    'kind',
  );
  readonly upgradesOwed = this.gauge(
    'upgrades_owed',
    'Releases whose history lacks an upgrade that is owed.',
    'namespace',
  );
  readonly upgradesFailed = this.gauge('upgrades_failed', 'Releases whose owed upgrade was given up.', 'namespace');
  readonly heldBack = this.gauge(
    'values_held_back',
    'Pinned releases with a source that differs from its snapshot.',
    'namespace',
  );
  readonly objectFindings = this.gauge('object_findings', 'Findings on stored objects.', 'rule', 'namespace');
  readonly certificateExpiry = this.gauge(
    'certificate_expiry_timestamp_seconds',
    'When a certificate in use expires.',
    'certificate',
  );

  readonly reviews = this.counter('reviews_total', 'Admission reviews.', 'phase', 'kind', 'result');
  readonly reviewDuration = new Histogram({
    name: 'fluxgate_review_duration_seconds',
    help: 'Time from the received body to the answer.',
    labelNames: ['phase'],
    buckets: [0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 1, 5],
    registers: [this.registry],
  });

  private measureLeader?: () => void;

  /** The leader's gauges are counted afresh at each scrape, so that no series outlives its objects or the term. */
  reportOnScrape(measure: (() => void) | undefined): void {
    this.measureLeader = measure;
    if (!measure) this.watchContact.reset();
  }

  scrape(): Promise<string> {
    const ofLeader = [
      this.leader,
      this.queueDepth,
      this.upgradesOwed,
      this.upgradesFailed,
      this.heldBack,
      this.objectFindings,
    ];
    for (const gauge of ofLeader) gauge.reset();
    this.measureLeader?.();
    return this.registry.metrics();
  }

  private counter<Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> {
    return new Counter({ name: `fluxgate_${name}`, help, labelNames, registers: [this.registry] });
  }

  private gauge<Label extends string>(name: string, help: string, ...labelNames: Label[]): Gauge<Label> {
    return new Gauge({ name: `fluxgate_${name}`, help, labelNames, registers: [this.registry] });
  }
}
