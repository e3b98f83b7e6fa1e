"""The public functions: they check the options, and put the pieces together.

Their annotations stay unevaluated, so that help() shows short names for long unions.
"""
