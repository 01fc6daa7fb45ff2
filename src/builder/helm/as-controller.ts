import { type JsonObject, listAt, stringAt } from '../../syntax/json.js';
import type { Chart } from '../charts/chart.js';

// The `helm` command makes three checks that helm-controller, which calls the library, does not: of the chart's type,
// of its apiVersion, and that each dependency is there.

const KNOWN_API_VERSIONS = ['', 'v1', 'v2'];

export function isLibrary(chart: Chart): boolean {
  return chart.mapAt('Chart.yaml').type === 'library';
}

/** The files for which the command prints what the controller makes of this chart. */
export function filesAsController(chart: Chart): Map<string, Buffer | string> {
  const files = new Map<string, Buffer | string>(chart.contents);
  for (const path of ['Chart.yaml', 'requirements.yaml']) {
    const changes = { ...dependencyChangesIn(chart, path), ...(path === 'Chart.yaml' && metadataChangesIn(chart)) };
    if (Object.keys(changes).length > 0) files.set(path, JSON.stringify({ ...chart.mapAt(path), ...changes }));
  }
  if (!isLibrary(chart)) return files;

  // Of a library's templates, Helm loads only those that print nothing.
  for (const path of chart.contents.keys()) {
    if (path.startsWith('templates/') && !/\/_[^/]*$/.test(path)) files.delete(path);
  }
  return files;
}

function metadataChangesIn(chart: Chart): JsonObject {
  const apiVersion = stringAt(chart.mapAt('Chart.yaml'), 'apiVersion') ?? '';
  return {
    ...(isLibrary(chart) && { type: 'application' }),
    ...(!KNOWN_API_VERSIONS.includes(apiVersion) && { apiVersion: 'v2' }),
  };
}

function dependencyChangesIn(chart: Chart, path: string): JsonObject {
  const listed = listAt(chart.mapAt(path), 'dependencies');
  if (listed.length === 0) return {};
  const present = chart.subchartsOf('').map(({ name }) => name);
  const dependencies = listed.filter((dependency) => {
    const name = stringAt(dependency, 'name');
    return name === undefined || present.includes(name);
  });
  return dependencies.length < listed.length ? { dependencies } : {};
}
