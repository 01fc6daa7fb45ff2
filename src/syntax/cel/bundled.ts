// `npm run bundle` makes one file of these, `#cel`, which loads in a third of the time that their modules take.
export * as cel from '@bufbuild/cel';
export * as extensions from '@bufbuild/cel/ext';
