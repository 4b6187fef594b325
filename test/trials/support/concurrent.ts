import {vi} from 'vitest';

// Import this first: shared helpers that load after it clean up after the right test, even among concurrent ones.
vi.mock('../../support/cleanup.js', () => import('./scope.js'));
