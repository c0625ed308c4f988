// `node`, for the scripts in package.json, but always a recent one.
import { launch } from './launcher.js';

launch(process.argv.slice(2));
