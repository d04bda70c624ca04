"""Payment providers: one file each, behind `provider.Provider`."""
