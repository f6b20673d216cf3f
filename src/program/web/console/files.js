// Files that a form has been given.

import {ApiError, send} from "./api.js";

/** @import {Shape} from "../common/types.js" */

/** @type {(form: HTMLFormElement, name: string) => File[]} */
export const filesOf = (form, name) =>
  /** @type {File[]} */ (new FormData(form).getAll(name)).filter(file => file.name);

/**
 * A failure names the file.
 * @type {(target: string, file: File, reading: object) => Promise<any>}
 */
export const upload = (target, file, reading) =>
  send("POST", target, file, {source: file.name, reading: JSON.stringify(reading)}).catch(error => {
    throw new ApiError(`File ${file.name}: ${error.message}`, error.status);
  });

/** @type {(file: File, reading: object) => Promise<Shape>} */
export const shapeOf = async (file, reading) => (await upload("shapes", file, reading)).shape;
