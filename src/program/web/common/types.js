// What the API returns. The static report's data has the same forms.

/**
 * @template T
 * @typedef {{items: T[], next: string | null}} Page
 */

/**
 * Fetches the page that follows a "next", or the first.
 * @template T
 * @typedef {(after: string | null) => Promise<Page<T>>} Loader
 */

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} [type]
 * @property {boolean} [not_null]
 * @property {boolean} [required]
 * @property {string | null} [default]
 * @property {string[]} [labels]
 * @property {Column[]} [fields]
 * @property {string} [severity]
 * @property {string} [description]
 * @property {{until: string, replaced_by?: string}} [deprecated]
 */

/**
 * @typedef {object} Constraint
 * @property {string} kind
 * @property {string[]} [columns]
 * @property {string} [expression]
 * @property {{relation: string, columns?: string[]}} [references]
 */

/**
 * @typedef {object} Signature
 * @property {string} kind
 * @property {{type: string, name?: string, mode?: string}[]} [parameters]
 * @property {string} [returns]
 * @property {boolean} [set]
 * @property {Shape[]} [overloads]
 */

/**
 * @typedef {object} Shape
 * @property {Column[]} [columns]
 * @property {Constraint[]} [constraints]
 * @property {({kind: string, name?: string} & Record<string, unknown>)[]} [objects]
 * @property {Record<string, unknown>} [rules]
 * @property {Record<string, unknown>} [reading]
 * @property {string} [origin]
 * @property {Signature} [signature]
 */

/**
 * @typedef {object} Change
 * @property {string} code
 * @property {string} path
 * @property {string | null} expected
 * @property {string | null} actual
 * @property {number} points
 * @property {boolean} violates
 * @property {string} message
 * @property {number} [confidence]
 * @property {string} [used_by]
 */

/** @typedef {"removed" | "changed" | "renamed" | "added"} Category */

/**
 * @typedef {Record<Category, Change[]>
 *   & {score: number, result: string, severity: string, violated: boolean}} Report
 */

/**
 * @typedef {object} EventSummary
 * @property {number} id
 * @property {string} contract
 * @property {number} version
 * @property {string} origin
 * @property {string | null} source
 * @property {string | null} target
 * @property {string} severity
 * @property {boolean} violated
 * @property {boolean} blocked
 * @property {string} status
 * @property {string} summary
 * @property {string | null} actor
 * @property {string | null} application
 * @property {number} seen
 * @property {string} created_at
 * @property {string} last_seen_at
 */

/**
 * @typedef {object} EventDetails
 * @property {Report} report
 * @property {Shape | null} shape what was seen
 * @property {Shape | null} expected
 * @property {string | null} statement
 * @property {{status: string, expires_at: string, approved_at: string} | null} [approval]
 */

/** @typedef {EventSummary & EventDetails} DriftEvent */

/** @typedef {{source: string, seen_at: string}} Sighting */
/** @typedef {{actor: string | null, application: string | null, attempted_at: string}} Attempt */
/** @typedef {{status: string, note: string | null, reviewed_by: string, reviewed_at: string}} Review */
/** @typedef {{contracts: string[], vendors: string[], tags: string[]}} Labels */

/**
 * @typedef {object} Contract
 * @property {string} name
 * @property {string | null} relation
 * @property {string | null} [remote_relation] one of another database, after its connection's name
 * @property {string} mode
 * @property {number} version
 * @property {string[]} tags
 * @property {string | null} vendor
 * @property {string | null} description
 * @property {string} updated_at
 * @property {boolean} [retired]
 * @property {string | null} [expect_every]
 * @property {string | null} [last_file_at]
 */

/** @typedef {Contract & {columns: number, pending: number}} ListedContract */
/** @typedef {Contract & {shape: Shape, can_enforce: boolean | null}} WholeContract */

/**
 * @typedef {object} Version
 * @property {number} version
 * @property {string} reason
 * @property {string} summary
 * @property {string | null} note
 * @property {string} created_by
 * @property {string} created_at
 */

/**
 * @typedef {object} Connection
 * @property {string} name
 * @property {string} kind
 * @property {string | null} contract null for a database, whose relations have their own
 * @property {string} health
 * @property {boolean} paused
 * @property {number} failures
 * @property {number} poll_interval_minutes
 * @property {string} file_pattern
 * @property {string | null} last_error
 * @property {string | null} last_polled_at
 */

export {};
