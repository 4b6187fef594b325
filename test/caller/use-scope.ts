import {vi} from 'vitest';

// Shared helpers that load after this clean up after the right test, even among concurrent ones.
vi.mock('../support/cleanup.js', () => import('./scope.js'));
