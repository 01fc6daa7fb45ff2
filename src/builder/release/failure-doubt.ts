import { type Doubt, RENDER_DOUBTS } from '../../model/doubt.js';
import { documentsIn } from '../helm/documents.js';
import { DoesNotRender, renderStopOf } from '../stop.js';
import { manifestsOf } from './hooks.js';
import { onKubernetes, type RenderJob } from './job.js';
import { withNullsAsInFlux } from './other-helm.js';
import { type Answer, answersFor, halvesOf, linesNaming, trialsOf, unknownValuesOf, withAnswers } from './trials.js';
import { untriedDoubtAbout } from './untried-doubt.js';

// A release that fails here fails in Flux too, unless some answer to what is unknown mends it. That is searched for.

// A search that needs more gives up, and the failure stays a doubt.
const MAX_RENDERS = 80;
// A test of a value's form, which no made-up answer would pass.
const TEST_OF_FORM = /\b(?:regex\w+|mustRegex\w+|len|semver\w*|contains|has(?:Prefix|Suffix)|[gl][te])\s/;

/** Where and how a render ends. Undefined if it does not fail. */
type Failure = { readonly place: string; readonly words: string } | undefined;

/** Why Flux may render what fails here. `templates` are those that the failure is known to lie in. */
export async function doubtAboutFailure(
  failing: RenderJob,
  templates: readonly string[] = [],
): Promise<Doubt | undefined> {
  const untried = untriedDoubtAbout(failing, templates);
  const trials = trialsOf(failing);
  if (untried || trials.length === 0) return untried;
  const { chart } = failing.found;
  const text = templates.map((template) => chart.textAt(chart.pathOf(template))).join('\n');
  if (linesNaming(unknownValuesOf(failing), text).some((line) => TEST_OF_FORM.test(line)))
    return RENDER_DOUBTS.variable;

  const job = { ...failing, request: { ...failing.request, schemas: undefined } };
  const search = new Search(job, await failureOf(job));
  for (const trial of trials) {
    if (trial.of === 'variable' && (await search.mends(answersFor(job, trial.value)))) return RENDER_DOUBTS.variable;
    if (trial.of === 'kube-version' && (await search.movesUnder(onKubernetes(job, trial.version))))
      return RENDER_DOUBTS.kubeVersion;
    if (trial.of === 'helm-version' && (await search.movesUnder(withNullsAsInFlux(job)))) return RENDER_DOUBTS.helm;
  }
  return undefined;
}

class Search {
  private renders = 0;

  constructor(
    private readonly job: RenderJob,
    private readonly original: Failure,
  ) {}

  /** Whether these answers, or some of them, may get the render past its failure. */
  async mends(answers: readonly Answer[]): Promise<boolean> {
    if (answers.length === 0) return false;
    if (this.renders++ >= MAX_RENDERS) return true;
    const failure = await failureOf(withAnswers(this.job, answers));
    if (!failure) return true;
    // With other words, an unknown value reaches the place that fails.
    if (failure.place === this.original?.place) return failure.words !== this.original.words;

    // An answer has broken something else, or another unknown value now fails for its type.
    if (answers.length === 1)
      return !(await failureOf(withAnswers(this.job, [...answersFor(this.job, undefined), ...answers])));
    for (const half of halvesOf(answers)) if (await this.mends(half)) return true;
    return false;
  }

  async movesUnder(job: RenderJob | undefined): Promise<boolean> {
    return job !== undefined && (await failureOf(job))?.place !== this.original?.place;
  }
}

async function failureOf(job: RenderJob): Promise<Failure> {
  const result = await job.helm.template(job.request);
  if (result.type !== 'printed') {
    return { place: JSON.stringify([result.type, 'place' in result && result.place]), words: JSON.stringify(result) };
  }
  const finished = await manifestsOf(job, documentsIn(result.output, job.found.chart, job.helms)).catch(renderStopOf);
  const [fault] = finished instanceof DoesNotRender ? finished.faults : [];
  return fault && { place: JSON.stringify([fault.cause, fault.field]), words: fault.evidence ?? fault.message };
}
