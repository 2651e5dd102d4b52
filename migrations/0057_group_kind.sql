ALTER TYPE kind ADD VALUE 'group';
