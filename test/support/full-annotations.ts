export const LIMIT = 256 * 1024;

/** As the API server counts an object's annotations. */
export const sizeOf = ({ metadata }) =>
  Buffer.byteLength(
    Object.entries(metadata.annotations ?? {})
      .flat()
      .join(''),
  );

/** The object with an annotation that leaves `room` bytes. Most of its characters take two. */
export function filled(object, room) {
  const withFiller = (filler) => ({
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, filler } },
  });
  const bytes = LIMIT - room - sizeOf(withFiller(''));
  return withFiller('é'.repeat(Math.floor(bytes / 2)) + 'x'.repeat(bytes % 2));
}
